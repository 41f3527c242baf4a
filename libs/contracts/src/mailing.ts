import { z } from 'zod';
import { event } from './event.ts';
import { type Destination, Id, TimeMs } from './values.ts';

// What the outbox gathers about a run, to mail when it ends.

const runId = Id;
const DigestFacts = z.object({ runId, agentId: Id, person: Id, withheld: z.boolean() });

export const DigestEvents = [
  event('mailing.started', { sinceMs: TimeMs }),
  event('mailing.stopped', {}),
  event('digest.begun', { run: DigestFacts, queuedAtMs: TimeMs, content: z.object({ asked: z.string() }).optional() }),
  event('digest.identified', { runId, person: Id }),
  event('digest.stepped', { runId, stepId: Id, label: z.string().optional(), status: Id }),
  event('digest.closed', { runId }),
] as const;

export interface DigestRow extends z.infer<typeof DigestFacts> {
  queuedAtMs: number;
  asked?: string;
  steps: { stepId: string; label: string; status: string }[];
}

export interface FinishedRun extends DigestRow {
  status: 'completed' | 'failed' | 'cancelled';
  finishedAtMs: number;
  response?: string;
  error?: string;
}

export const MAX_DIGEST_STEPS = 100;

export interface Mailing {
  notify: 'all' | 'failed';
  /** Whether what was said in a private session is mailed. */
  showsPrivate: boolean;
  /** When this process started. Unless an earlier one was mailing already, no run before it is mailed. */
  sinceMs: number;
  to: Destination;
  compose(run: FinishedRun): { subject: string; text: string };
}
