import {
  isFinished,
  type LoadRow,
  originOf,
  type Refusal,
  type RunRow,
  refuse,
  type SummaryRow,
  type Usage,
} from '@onedoor/contracts';
import type { RowReader, Table } from '@onedoor/log';

export type RunEffect = { kind: 'attempt' | 'identify'; run: RunRow };

/** Where a conversation key leads. */
export interface ConversationRow {
  sessionId: string;
  turns: number;
  /** Its unfinished runs, in order. Only the first may run. */
  open: string[];
}

export const runs: Table<RunRow, RunEffect> = {
  name: 'runs',
  traced: true,
  columns: (run) => ({
    agent_id: run.agentId,
    session_id: run.sessionId,
    turn: run.turn,
    person: run.person,
    runs_as: run.runsAs,
    origin: originOf(run),
    status: run.status,
    bytes: Buffer.byteLength(run.asked?.text ?? '') + Buffer.byteLength(run.response ?? ''),
  }),
  dueAtMs: (run) => run.retryAtMs,
  effect(run) {
    if (run.status === 'running') return { id: `attempt/${run.attempt}`, kind: 'attempt', run };
    if (run.farewell)
      return { id: `farewell/${run.farewell}`, kind: 'attempt', run: { ...run, attempt: run.attempt + run.farewell } };
    return run.gated ? { id: 'identify', kind: 'identify', run } : undefined;
  },
  announce: (run) => !run.to && (isFinished(run.status) || run.status === 'input-required'),
  // The runner reads the session's history, and the steps of earlier attempts.
  isReadNext: (run) => run.status === 'running' && (run.turn > 1 || !!run.steps),
};

export const conversations: Table<ConversationRow> = { name: 'conversations' };
export const summaries: Table<SummaryRow> = { name: 'summaries' };
export const backlog: Table<{ runId: string }> = { name: 'backlog' };

export const loads: Table<LoadRow> = {
  name: 'loads',
  dueAtMs: (load) => (admissible(load) > 0 ? 0 : undefined),
};

export function loadOf(rows: RowReader, account: string): LoadRow {
  return rows.get(loads, account) ?? { running: 0, head: 0, tail: 0 };
}

/** How many runs of the backlog have a slot waiting for them. */
export function admissible({ running, head, tail, limit = 0 }: LoadRow): number {
  return Math.min(tail - head, limit - running);
}

export function keyInBacklog(account: string, index: number): string {
  return `${account}/${index}`;
}

export function addUsage(total: Usage | undefined, more: Usage): Usage {
  return {
    inputTokens: (total?.inputTokens ?? 0) + more.inputTokens,
    outputTokens: (total?.outputTokens ?? 0) + more.outputTokens,
    cost: (total?.cost ?? 0) + more.cost,
  };
}

export const STALE: Refusal = refuse('stale_attempt', 'This attempt is no longer the one that counts.');

/** The run, if this attempt is still the one that counts. */
export function runOfAttempt(
  rows: RowReader,
  { runId, attempt }: { runId: string; attempt: number },
): RunRow | undefined {
  const run = rows.get(runs, runId);
  return run?.status === 'running' && run.attempt === attempt ? run : undefined;
}
