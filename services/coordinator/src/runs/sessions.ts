import type { CommandOf } from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { cancelRun } from './lifecycle.ts';
import { conversations, runOfAttempt, runs, summaries } from './tables.ts';

/** Turns that are already in line finish in the old session. */
export function resetSession(decision: Decision, conversation: string, person: string): void {
  if (!decision.get(conversations, conversation)) return;
  decision.emit({ type: 'session.reset', conversation, sessionId: decision.newId('ses'), person });
}

/** Cancels every unfinished turn, and says how many there were. */
export function stopSession(decision: Decision, conversation: string, person: string): number {
  const open = (decision.get(conversations, conversation)?.open ?? []).map((runId) => decision.get(runs, runId));
  // From the back, so that none is started only to be cancelled.
  for (const run of open.reverse()) if (run) cancelRun(decision, run, { person });
  return open.length;
}

export function summariseSession(command: CommandOf<'session.summarise'>, decision: Decision): undefined {
  const { throughTurn, summary } = command;
  const run = runOfAttempt(decision, command);
  if (!run || (decision.get(summaries, run.sessionId)?.throughTurn ?? 0) >= throughTurn) return;
  decision.emit({ type: 'session.summarised', runId: run.runId, throughTurn, content: { summary } });
}
