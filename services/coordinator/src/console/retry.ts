import { type CommandOf, mayRetry, maySeeRun, nameOfCaller, type Outcome, refuse } from '@onedoor/contracts';
import { mayRun } from '../agents/access.ts';
import { noSuchAgent } from '../agents/manage.ts';
import { agentOfRun, settingsOf } from '../agents/tables.ts';
import type { Decision, SliceEvolvers } from '../decision.ts';
import { requestRun } from '../runs/request-run.ts';
import { conversations, runs } from '../runs/tables.ts';
import { approvals } from '../steps/tables.ts';

export const retryEvolvers = {
  'run.retried': ({ runId, retriedAs }, rows) => rows.patch(runs, runId, { retriedAs }),
} satisfies SliceEvolvers;

/** Asks the same again, as a new turn in the same place. A run is retried once, so a double click is harmless. */
export function retryRun({ caller, runId }: CommandOf<'run.retry'>, decision: Decision): Outcome {
  const run = decision.get(runs, runId);
  if (!run || !maySeeRun(caller, run, settingsOf(decision))) return refuse('not_found', `You have no run "${runId}".`);
  if (run.retriedAs) return { result: { runId: run.retriedAs } };
  if (!run.asked || !mayRetry(caller, run)) {
    return refuse('conflict', 'Only a message from a chat, or one of your own, that went unanswered can be retried.');
  }
  const current = agentOfRun(decision, run);
  // A sender in a chat is checked again before the turn runs.
  if (!current || (!run.sender && !mayRun(caller, current))) return noSuchAgent(run.agentId);

  const { conversation, person, sender, app, to, addressed, headless, mode } = run;
  // The old message would be taken for the answer.
  if (awaitsAnswer(decision, conversation))
    return refuse('conflict', 'Its session waits for the answer to a question. Retry once that is answered.');
  const outcome = requestRun(decision, current, {
    ...{ conversation, person, sender, app, to, addressed, headless, mode },
    private: run.private,
    countedAs: caller.kind === 'person' ? caller.email : undefined,
    sentAtMs: decision.nowMs,
    content: run.asked,
  });
  if ('result' in outcome) {
    decision.emit({ type: 'run.retried', runId, retriedAs: outcome.result.runId, person: nameOfCaller(caller) });
  }
  return outcome;
}

function awaitsAnswer(decision: Decision, conversation: string): boolean {
  const [first] = decision.get(conversations, conversation)?.open ?? [];
  const awaited = first === undefined ? undefined : decision.need(runs, first).pendingApprovals;
  return !!awaited?.some((approvalId) => decision.need(approvals, approvalId).kind === 'question');
}
