import { type CommandOf, isFinished, MAX_DELEGATION_DEPTH, type Outcome, refuse } from '@onedoor/contracts';
import { isNamed, isOpenTo } from '../agents/access.ts';
import { definitions, findAgent } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { requestRun } from './request-run.ts';
import { runs } from './tables.ts';

/** Its key names the step, not the attempt, so that a later attempt finds the run that an earlier one started. */
export function delegate({ runId, agentId, task }: CommandOf<'run.delegate'>, decision: Decision): Outcome {
  const parent = decision.get(runs, runId);
  if (!parent || isFinished(parent.status)) return refuse('stale_attempt', 'This run has ended.');
  const depth = (parent.parent?.depth ?? 0) + 1;
  if (depth > MAX_DELEGATION_DEPTH) {
    return refuse(
      'limit_reached',
      `A task can be handed on ${MAX_DELEGATION_DEPTH} times at most. Do this one yourself.`,
    );
  }

  const listed = decision.need(definitions, parent.definition).delegates.includes(agentId);
  const target = listed ? findAgent(decision, agentId) : undefined;
  // The target must be open to the person who asked, or a delegate would be a way around its access.
  const asker = parent.app ? parent.runsAs : parent.person;
  const outsider = parent.sender?.outsider ?? false;
  if (!target || !(isOpenTo(target, { outsider }) || isNamed(target, asker))) {
    return refuse('forbidden', `You may not hand a task to "${agentId}" for this person.`);
  }
  return requestRun(decision, target, {
    person: parent.person,
    sender: parent.sender,
    app: parent.app,
    private: parent.private,
    silent: parent.silent,
    addressed: true,
    headless: true,
    mode: 'auto',
    parent: { runId, depth },
    sentAtMs: decision.nowMs,
    content: { text: task, author: `agent ${parent.agentId}` },
  });
}
