import type { Measure } from '../bench.ts';
import { api } from './api.ts';
import { dueAutomations, idleAutomations } from './automations.ts';
import { backlog } from './backlog.ts';
import { burst } from './burst.ts';
import { consolePages } from './console.ts';
import { firstWords } from './first-words.ts';
import { followUps } from './follow-ups.ts';
import { gchat } from './gchat.ts';
import { help } from './help.ts';
import { idle } from './idle.ts';
import { inFlight } from './in-flight.ts';
import { largeAnswer } from './large-answer.ts';
import { largeAttachment } from './large-attachment.ts';
import { latency } from './latency.ts';
import { longSession } from './long-session.ts';
import { replay } from './replay.ts';
import { restart } from './restart.ts';
import { storage } from './storage.ts';
import { storedRuns } from './stored-runs.ts';
import { throughput } from './throughput.ts';

/** In the order in which they run. `restart` leaves the shared Onedoor cold, so it follows all that use that one. */
export const MEASURES: Record<string, Measure> = {
  throughput,
  latency,
  'follow-ups': followUps,
  api,
  'long-session': longSession,
  burst,
  restart,
  idle,
  'in-flight': inFlight,
  backlog,
  'large-answer': largeAnswer,
  'large-attachment': largeAttachment,
  'first-words': firstWords,
  gchat,
  storage,
  replay,
  'due-automations': dueAutomations,
  'idle-automations': idleAutomations,
  console: consolePages,
  'stored-runs': storedRuns,
  help,
};
