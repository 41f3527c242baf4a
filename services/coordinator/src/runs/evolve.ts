import { accountOf, type RunRow } from '@onedoor/contracts';
import type { Rows } from '@onedoor/log';
import { countRun } from '../console/minutes.ts';
import type { SliceEvolvers } from '../decision.ts';
import { backlog, conversations, keyInBacklog, loadOf, loads, runs, summaries } from './tables.ts';

/** Kept for the staff desk, which spares the runs an index by agent. */
const RECENT_RUNS = 15;
/** Of each kind of entry in a run's timeline. */
const KEPT_ENTRIES = 50;

const withEntry = <Entry>(entries: Entry[] = [], entry: Entry): Entry[] => [...entries.slice(1 - KEPT_ENTRIES), entry];

/** Changes a run, and keeps its agent's count of slots in step with it. */
function changeRun(rows: Rows, runId: string, change: (run: RunRow) => Partial<RunRow>): RunRow {
  const before = rows.need(runs, runId);
  const after = { ...before, ...change(before) };
  rows.put(runs, runId, after);
  if (after.holdsSlot !== before.holdsSlot) {
    const load = loadOf(rows, accountOf(after));
    rows.put(loads, accountOf(after), { ...load, running: load.running + (after.holdsSlot ? 1 : -1) });
  }
  return after;
}

export const runEvolvers = {
  'run.queued'({ run, content, atMs }, rows) {
    const { turns = 0, open = [] } = rows.get(conversations, run.conversation) ?? {};
    const turn = turns + 1;
    rows.put(conversations, run.conversation, { sessionId: run.sessionId, turns: turn, open: [...open, run.runId] });
    const counters = { attempt: 0, retries: 0, losses: 0, holdsSlot: false };
    rows.put(runs, run.runId, { ...run, ...counters, status: 'queued', turn, queuedAtMs: atMs, asked: content });
    if (run.parent) changeRun(rows, run.parent.runId, ({ children = [] }) => ({ children: [...children, run.runId] }));
  },
  'run.deferred'({ runId, limit }, rows) {
    const account = accountOf(rows.need(runs, runId));
    const load = loadOf(rows, account);
    rows.put(backlog, keyInBacklog(account, load.tail), { runId });
    rows.put(loads, account, { ...load, tail: load.tail + 1, limit });
  },
  'backlog.advanced'({ account }, rows) {
    const load = loadOf(rows, account);
    rows.delete(backlog, keyInBacklog(account, load.head));
    rows.put(loads, account, { ...load, head: load.head + 1 });
  },
  'run.gated': ({ runId }, rows) => changeRun(rows, runId, () => ({ gated: true, holdsSlot: true })),
  'run.admitted': ({ runId, person, content }, rows) =>
    changeRun(rows, runId, ({ asked }) => ({ person, asked: asked && { ...asked, author: content?.author } })),

  'attempt.started': ({ runId, atMs }, rows) =>
    changeRun(rows, runId, ({ attempt, attemptsAtMs }) => ({
      attemptsAtMs: withEntry(attemptsAtMs, atMs),
      status: 'running',
      attempt: attempt + 1,
      holdsSlot: true,
      gated: undefined,
      retryAtMs: undefined,
    })),
  'attempt.abandoned': ({ runId, why, retryAtMs, atMs, content }, rows) =>
    changeRun(rows, runId, ({ retries, losses, crashesAlone = 0, attempt, setbacks }) => ({
      setbacks: withEntry(setbacks, { attempt, atMs, why, error: content?.error }),
      status: 'queued',
      retryAtMs,
      ...(why === 'failed' ? { retries: retries + 1, spentMs: undefined } : { losses: losses + 1 }),
      ...(why.startsWith('crashed') && { suspect: true }),
      ...(why === 'crashed-alone' && { crashesAlone: crashesAlone + 1 }),
    })),
  'run.parked': ({ runId, spentMs }, rows) =>
    changeRun(rows, runId, (run) => ({
      // It may have been decided while the attempt was still winding down.
      status: run.pendingApprovals?.length ? 'input-required' : 'queued',
      holdsSlot: false,
      spentMs: (run.spentMs ?? 0) + spentMs,
    })),
  'run.reminded': ({ runId }, rows) => rows.patch(runs, runId, { reminded: true }),
  'run.finished'({ runId, status, content, atMs }, rows) {
    const run = changeRun(rows, runId, () => ({
      ...content,
      status,
      finishedAtMs: atMs,
      holdsSlot: false,
      gated: undefined,
      retryAtMs: undefined,
      calls: undefined,
    }));
    countRun(rows, run, status, atMs);
    const load = loadOf(rows, accountOf(run));
    const withIt = (runIds: string[] = []): string[] => [...runIds.slice(1 - RECENT_RUNS), runId];
    rows.put(loads, accountOf(run), {
      ...load,
      finished: withIt(load.finished),
      failed: status === 'failed' ? withIt(load.failed) : load.failed,
    });
    const { open } = rows.need(conversations, run.conversation);
    rows.patch(conversations, run.conversation, { open: open.filter((other) => other !== runId) });
  },
  // The outbox takes it from here.
  'delivery.requested'({ runId, deliveryId }, rows) {
    const run = runId && rows.get(runs, runId);
    if (run) rows.put(runs, run.runId, { ...run, deliveries: withEntry(run.deliveries, deliveryId) });
  },

  'session.reset': ({ conversation, sessionId }, rows) =>
    rows.patch(conversations, conversation, { sessionId, turns: 0 }),
  'session.summarised': ({ runId, throughTurn, content }, rows) =>
    rows.put(summaries, rows.need(runs, runId).sessionId, { throughTurn, summary: content?.summary }),
} satisfies SliceEvolvers;
