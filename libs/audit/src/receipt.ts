import type { ExecutionRow, LinkedMessage } from '@onedoor/contracts';
import { type Database, findRow } from '@onedoor/db';
import { sql } from 'kysely';
import { type Moment, moment } from './timeline.ts';

const NEVER_RECEIVED =
  'The platform did not send it, or sent it while Onedoor could not be reached. Check that the bot is in that room, and that the platform is connected.';
const HELD = 'It waited until the platform had said who sent it, and no run or workflow has come of it.';
/** What came of a message later is looked for among this many rows, from a little before it was sent. */
const ROWS_SEARCHED = 5000;
const CLOCK_SLACK_MS = 5000;

/** How a message was taken in, and what it started. */
export interface Receipt {
  opening: Moment[];
  runId?: string;
  execution?: ExecutionRow;
}

export async function receiptOf(db: Database, message: LinkedMessage): Promise<Receipt> {
  const outcome = (await findRow(db, 'coordinator_outcomes', message.key))?.outcome;
  if (!outcome) return { opening: [moment(undefined, 'bad', 'Not received', NEVER_RECEIVED)] };
  const received = moment(message.sentAtMs, 'plain', 'Received');
  const endingIn = (tone: Moment['tone'], title: string, detail: string): Receipt => ({
    opening: [received, moment(undefined, tone, title, detail)],
  });
  if ('refused' in outcome) return endingIn('bad', 'Refused', outcome.message);
  const { runId, ignored, held, workflowId, ...rest } = outcome.result;
  if (typeof runId === 'string') return { opening: [received], runId };
  if (ignored) return endingIn('bad', 'Ignored', String(ignored));
  if (!held && !workflowId) return endingIn('good', 'Handled without a run', Object.entries(rest).flat().join(' '));

  const executionId = await sequelOf(db, 'executions', message);
  if (executionId) return { opening: [received], execution: await findRow(db, 'executions', executionId) };
  if (!held) return endingIn('waiting', `Given to the workflow ${workflowId}`, 'No execution has begun for it.');
  const laterRunId = await sequelOf(db, 'runs', message);
  return laterRunId ? { opening: [received], runId: laterRunId } : endingIn('bad', 'Held', HELD);
}

/** Ids start with their time, so this needs no index. */
async function sequelOf(
  db: Database,
  table: 'runs' | 'executions',
  message: LinkedMessage,
): Promise<string | undefined> {
  const { room, messageId, sentAtMs } = message;
  const [prefix, to] = table === 'runs' ? ['run', sql`data->'to'`] : ['exe', sql`data->'origin'->'to'`];
  const since = sentAtMs ? (sentAtMs - CLOCK_SLACK_MS).toString(36).padStart(9, '0') : '';
  const { rows } = await sql<{ key: string }>`
    select key from (
      select key, data from ${sql.table(table)} where key >= ${`${prefix}_${since}`}
      order by key ${sentAtMs ? sql`asc` : sql`desc`} limit ${ROWS_SEARCHED}
    ) near
    where ${to}->>'after' = ${messageId} and ${to}->>'room' = ${room} limit 1`.execute(db);
  return rows[0]?.key;
}

export function timelineOfExecution(execution: ExecutionRow): Moment[] {
  const { workflowId, startedAtMs, path, status, finishedAtMs, error } = execution;
  const tone = status === 'completed' ? 'good' : 'bad';
  return [
    moment(startedAtMs, 'plain', `Routed to the workflow ${workflowId}`),
    ...path.map((visit) =>
      moment(visit.startedAtMs, visit.finishedAtMs ? 'plain' : 'waiting', `Step ${visit.stepId}: ${visit.kind}`),
    ),
    ...(status === 'running' ? [] : [moment(finishedAtMs, tone, `The execution ended: ${status}`, error)]),
  ];
}
