import { type Evaluated, evaluate } from '@onedoor/config';
import {
  digestOfValue,
  type ExecutionEnding,
  type ExecutionRow,
  messageOf,
  type Target,
  type Values,
  type WorkflowStep,
} from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { requestJob } from '../jobs/jobs.ts';
import { placesOfPerson, post } from '../posts/posts.ts';
import { sendErrand } from './errands.ts';
import { executions, workflowDefinitions, workflowThreads } from './tables.ts';

export function stepOf(
  decision: Decision,
  { definition }: ExecutionRow,
  stepId: string | undefined,
): WorkflowStep | undefined {
  return decision.need(workflowDefinitions, definition).steps.find(({ id }) => id === stepId);
}

/** Takes steps until one must wait for a run or a person. */
export function proceed(decision: Decision, executionId: string, stepId: string | undefined): void {
  const execution = decision.need(executions, executionId);
  const step = stepOf(decision, execution, stepId);
  const evaluated = step && tryToEvaluate(step, execution);
  if (!step || !evaluated) {
    end(decision, executionId, 'completed');
    return;
  }
  const approvalId = evaluated.kind === 'approval' ? decision.newId('apr') : undefined;
  const content = 'input' in evaluated ? evaluated.input : undefined;
  decision.emit({ type: 'execution.entered', executionId, stepId: step.id, kind: step.kind, approvalId, content });

  if (evaluated.kind === 'impossible') fail(decision, executionId, evaluated.cause);
  else if (evaluated.kind === 'agent') runAgent(decision, execution, evaluated);
  else if (evaluated.kind === 'decided') {
    leave(decision, executionId, evaluated.output);
    if (evaluated.filtered) end(decision, executionId, 'filtered');
    else proceed(decision, executionId, evaluated.next);
  } else if (evaluated.kind === 'post') {
    send(decision, execution, evaluated.input.to, evaluated.input.text);
    leave(decision, executionId, { posted: true });
    proceed(decision, executionId, step.next);
  } else if (approvalId) {
    const { workflowId, origin } = execution;
    const { approvers, expiresMs } = evaluated.step;
    const about = { approvalId, workflowId, executionId, stepId: step.id, origin };
    sendErrand(decision, { type: 'review.request', ...about, approvers, expiresMs, text: evaluated.input.text });
  }
}

function tryToEvaluate(step: WorkflowStep, execution: ExecutionRow): Evaluated | { kind: 'impossible'; cause: string } {
  try {
    return evaluate(step, execution);
  } catch (error) {
    return { kind: 'impossible', cause: messageOf(error) };
  }
}

function runAgent(decision: Decision, execution: ExecutionRow, { step, input }: Evaluated & { kind: 'agent' }): void {
  const { executionId, workflowId, owner, origin } = execution;
  const { agentId, mode, timeoutMs, maxRetries } = step;
  const key = input.conversation_key ?? (origin && [workflowId, origin.thread]);
  const resets = (origin && decision.get(workflowThreads, origin.thread)?.resets) ?? 0;
  // Two owners who pick the same key must not share a session.
  const conversationKey = key && digestOfValue([owner, key, resets > 0 && [origin?.thread, resets]]);
  requestJob(
    decision,
    {
      ...{ agentId, mode, timeoutMs, maxRetries, conversationKey },
      jobId: `${executionId}/${step.id}`,
      source: { kind: 'workflow', id: executionId },
      as: { kind: 'person', email: owner },
    },
    { task: input.message },
  );
}

/** In the name of the agent that ran last. It names no run, so that no reply under it can go around the workflow. */
export function send(decision: Decision, execution: ExecutionRow, to: (Target | 'origin')[], text: string): void {
  const { executionId, owner, origin, path } = execution;
  const last = stepOf(decision, execution, path.findLast(({ kind }) => kind === 'agent')?.stepId);
  const agentId = last?.kind === 'agent' ? last.agentId : undefined;
  const targets = to.flatMap((target): Target[] => {
    if (target === 'origin') return origin ? [origin.to] : [];
    return target === 'owner' || (target === 'room' && !agentId) ? placesOfPerson(decision, owner) : [target];
  });
  post(decision, targets, text, { source: { kind: 'workflow', id: executionId }, agentId });
}

export function leave(decision: Decision, executionId: string, output: Values): void {
  decision.emit({ type: 'execution.left', executionId, content: output });
}

export function end(decision: Decision, executionId: string, status: ExecutionEnding, person?: string): void {
  decision.emit({ type: 'execution.ended', executionId, status, person });
}

/** The cause goes to the owner alone, since no approver has seen it. */
export function reportTrouble(decision: Decision, executionId: string, error: string): void {
  const execution = decision.need(executions, executionId);
  decision.emit({ type: 'execution.troubled', executionId, content: { error } });
  const where = `The workflow \`${execution.workflowId}\` had a problem in execution \`${executionId}\`.`;
  send(decision, execution, ['owner'], `${where} ${error}`);
}

export function fail(decision: Decision, executionId: string, cause: string): void {
  const execution = decision.need(executions, executionId);
  const stepId = execution.path.at(-1)?.stepId;
  reportTrouble(decision, executionId, stepId ? `Step ${stepId} failed. ${cause}` : cause);
  if (execution.origin?.addressed)
    send(decision, execution, ['origin'], 'I could not finish this. My owner has been told why.');
  end(decision, executionId, 'failed');
}
