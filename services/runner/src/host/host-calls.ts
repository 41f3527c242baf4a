import { randomUUID } from 'node:crypto';
import {
  ARTIFACT_LINK_LIFETIME_MS,
  type Artifact,
  type CoordinatorCommand,
  isFinished,
  MAX_FILE_BYTES,
  type RunRow,
  type StepVerdict,
  urlOfArtifact,
} from '@onedoor/contracts';
import { countDeadLetters, type Database, findRow, findSettledRun } from '@onedoor/db';
import type { RowWatcher } from '@onedoor/log';
import { sql } from 'kysely';
import mime from 'mime';
import type { HostCalls } from '../protocol.ts';
import { deskReport } from './desk-reports.ts';
import type { LivePreview } from './live-preview.ts';
import { findNotes } from './notes.ts';
import type { RunnerOptions } from './options.ts';
import { persist } from './persist.ts';
import type { Redactor } from './redactor.ts';
import { schedule } from './scheduling.ts';
import { readRoom } from './transcripts.ts';

const ENDING_WAIT_MS = 5000;

export interface Caller {
  run: RunRow;
  redactor: Redactor;
  live: LivePreview;
  signal(): AbortSignal;
}

export function hostCallsFor(
  options: RunnerOptions,
  watcher: RowWatcher,
  { run, redactor, live, signal }: Caller,
): HostCalls {
  const { log, db } = options;
  const attempt = { runId: run.runId, attempt: run.attempt };
  const patiently = <Value>(work: () => Promise<Value>): Promise<Value> => persist(work, () => !signal().aborted);
  const report = (body: CoordinatorCommand): Promise<void> =>
    patiently(() => log.commands.store('coordinator', { body: redactor.clean(body) }));
  const submit = async <Result>(
    body: CoordinatorCommand,
    key = `runner:${run.runId}:${randomUUID()}`,
  ): Promise<Result> => {
    const outcome = await log.commands.submit<Result>('coordinator', { key, body: redactor.clean(body) }, signal());
    if ('refused' in outcome) throw new Error(outcome.message);
    return outcome.result;
  };

  return {
    async beginStep(request) {
      const verdict = await submit<StepVerdict>({ ...request, type: 'step.begin', ...attempt });
      if (request.kind === 'tool' && verdict.verdict === 'go') live.beginTool(request.stepId, request.name);
      return verdict;
    },
    async finishStep(result) {
      live.endTool(result.stepId, result.failed);
      await report({ ...result, type: 'step.finish', ...attempt });
      const recorded = redactor.clean(result.output);
      return recorded === result.output ? undefined : recorded;
    },
    saveSummary: (summary) => report({ ...summary, type: 'session.summarise', ...attempt }),
    saveNote: (note) => submit({ ...note, type: 'note.save', ...attempt }),
    forgetNote: (note) => submit({ ...note, type: 'note.forget', ...attempt }),
    switchAgent: (enabled) => submit({ type: 'desk.switch', ...attempt, enabled }),
    readRoom: (query) => readRoom(options, run, query),
    schedule: (request) => schedule(options, { run, redactor, signal }, request),
    deskReport: (topic) => deskReport(db, run, topic),
    findNotes: (query) => patiently(() => findNotes(db, run, query)),

    preview: async ({ text, afresh }) => live.write(text, afresh),

    async secret(name) {
      const value = /^[\w-]+$/.test(name) ? await patiently(() => log.secrets.get(run.runsAs, name)) : undefined;
      if (value === undefined) {
        throw new Error(
          `${run.runsAs} has no secret ${name}. Store it with "onedoor secrets set ${name} --owner ${run.runsAs}".`,
        );
      }
      redactor.add(value);
      return value;
    },

    async storeArtifact({ name, data }) {
      if (data.length > MAX_FILE_BYTES) throw new Error(`The artifact ${name} is over the limit of 50 MB.`);
      const digest = await patiently(() => log.files.put(data));
      const link = {
        runId: run.runId,
        digest,
        name,
        expires: Math.floor((Date.now() + ARTIFACT_LINK_LIFETIME_MS) / 1000),
      };
      return {
        name,
        kind: kindOf(mime.getType(name) ?? ''),
        url: urlOfArtifact(options.describe().url, log.secrets, link),
      };
    },

    async delegate({ stepId, agentId, task }) {
      const body = { type: 'run.delegate', runId: run.runId, agentId, task } as const;
      const { runId } = await submit<{ runId: string }>(body, `delegate:${run.runId}:${stepId}`);
      const child = await watcher.until(runId, () => findSettledRun(db, runId), signal());
      if (child?.status !== 'completed')
        throw new Error(`${agentId} did not finish the task. ${child?.error ?? ''}`.trim());
      return child.response ?? '';
    },

    async hasEnded() {
      const movedOn = async (): Promise<RunRow | undefined> => {
        const now = await findRow(db, 'runs', run.runId);
        return now?.status === 'running' && now.attempt === run.attempt ? undefined : now;
      };
      const now = await watcher.until(run.runId, movedOn, AbortSignal.timeout(ENDING_WAIT_MS));
      return now !== undefined && isFinished(now.status);
    },

    systemState: async () => ({ ...options.describe(), ...(await patiently(() => countState(db))) }),
  };
}

function kindOf(mediaType: string): Artifact['kind'] {
  if (mediaType.startsWith('image/')) return 'image';
  return /^text\/|pdf|json|document/.test(mediaType) ? 'document' : 'file';
}

async function countState(db: Database): Promise<{ keys: number; deadLetters: number }> {
  const { rows } = await sql<{ keys: number }>`
    select count(*)::int as keys from api_keys where data->>'revoked' is null`.execute(db);
  return { keys: rows[0]?.keys ?? 0, deadLetters: await countDeadLetters(db) };
}
