import {
  type Caller,
  isAdmin,
  type LinkReader,
  mayRetry,
  maySeeRun,
  nameOfCaller,
  type Refusal,
  type RunRow,
  refuse,
} from '@onedoor/contracts';
import { type Database, findRow, findSettings, stepsOfRun } from '@onedoor/db';
import { sql } from 'kysely';
import { z } from 'zod';
import { type Receipt, receiptOf, timelineOfExecution } from './receipt.ts';
import { Moment, moment, type RunRecords, timelineOf } from './timeline.ts';

const MAX_RETRIES_FOLLOWED = 20;
const NOT_A_LINK = 'That is not the link of a message or the id of a run. In the message\'s menu, choose "Copy link".';
const NOT_YOURS = 'No run of yours, or of your agents, came from this. An admin can see why a message was ignored.';

export const Explanation = z.object({
  timeline: z.array(Moment),
  run_id: z.string().nullable(),
  session_id: z.string().nullable(),
  execution_id: z.string().nullable(),
  retryable: z.boolean().describe('Whether you may POST /runs/{id}/retry.'),
  dead_letters: z.array(z.string()).describe('Replies that you may send again.'),
});
export type Explanation = z.infer<typeof Explanation>;

/** What became of a chat message, given its link; or of a run, given its id. */
export async function explain(
  db: Database,
  readers: LinkReader[],
  caller: Caller,
  typed: string,
): Promise<Explanation | Refusal> {
  const text = typed.trim().replace(/^<(.*)>$/, '$1');
  const isRunId = /^run_\w+$/.test(text);
  const message = URL.canParse(text) ? readers.map((read) => read(new URL(text))).find(Boolean) : undefined;
  if (!message && !isRunId) return refuse('invalid', NOT_A_LINK);

  const settings = await findSettings(db);
  const admin = isAdmin(caller, settings);
  const { opening, runId, execution }: Receipt = message ? await receiptOf(db, message) : { opening: [], runId: text };
  let run = runId === undefined ? undefined : await findRow(db, 'runs', runId);
  if (!run && isRunId) return refuse('not_found', `You have no run "${text}".`);
  if (run ? !maySeeRun(caller, run, settings) : !admin && execution?.owner !== nameOfCaller(caller))
    return refuse('not_found', isRunId ? `You have no run "${text}".` : NOT_YOURS);

  const timeline = [...opening, ...(execution ? timelineOfExecution(execution) : [])];
  let latest: RunRecords | undefined;
  for (let retries = 0; run && retries <= MAX_RETRIES_FOLLOWED; retries++) {
    if (latest) timeline.push(moment(run.queuedAtMs, 'plain', 'Retried by hand'));
    latest = await recordsOf(db, run);
    timeline.push(...timelineOf(latest));
    const next: RunRow | undefined = run.retriedAs ? await findRow(db, 'runs', run.retriedAs) : undefined;
    run = next && maySeeRun(caller, next, settings) ? next : undefined;
  }
  const dead = admin ? latest?.parts.filter(({ status }) => status === 'dead') : undefined;
  return {
    timeline,
    run_id: latest?.run.runId ?? null,
    session_id: latest?.run.sessionId ?? null,
    execution_id: execution?.executionId ?? null,
    retryable: !!latest && mayRetry(caller, latest.run),
    dead_letters: dead?.map(({ partId }) => partId) ?? [],
  };
}

async function recordsOf(db: Database, run: RunRow): Promise<RunRecords> {
  const { runId, deliveries = [] } = run;
  // A part's id is its delivery's, a dot and a number, and "/" is the character after the dot.
  const partsOf = (id: string): Promise<{ data: RunRecords['parts'][number] }[]> =>
    db.selectFrom('parts').select('data').where('key', '>=', `${id}.`).where('key', '<', `${id}/`).execute();
  const [steps, approvals, parts] = await Promise.all([
    stepsOfRun(db, runId),
    db.selectFrom('approvals').select('data').where(sql<boolean>`run_id = ${runId}`).execute(),
    Promise.all(deliveries.map(partsOf)),
  ]);
  return { run, steps, approvals: approvals.map(({ data }) => data), parts: parts.flat().map(({ data }) => data) };
}
