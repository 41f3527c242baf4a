import type { CoordinatorEvent, ExecutionRow, JobRequest } from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import type { Listener } from '../jobs/jobs.ts';
import { sendErrand } from './errands.ts';
import { end, fail, leave, proceed, reportTrouble, stepOf } from './execute.ts';
import { executions, reviews, workflowThreads } from './tables.ts';

// What an execution that waits may hear.

export type Heard<Type> = Extract<CoordinatorEvent, { type: Type }>;

function waitingFor(decision: Decision, jobId: JobRequest['jobId']): ExecutionRow | undefined {
  const [executionId = '', stepId] = jobId.split('/');
  const execution = decision.get(executions, executionId);
  return execution?.status === 'running' && execution.path.at(-1)?.stepId === stepId ? execution : undefined;
}

function cancelRun(decision: Decision, runId: string): void {
  sendErrand(decision, { type: 'run.cancel', caller: { kind: 'operator' }, runId });
}

export const workflowListener: Listener = {
  onStarted({ jobId, source }, runId, decision) {
    if (waitingFor(decision, jobId)) decision.emit({ type: 'execution.running', executionId: source.id, runId });
    else cancelRun(decision, runId);
  },
  onEnded({ jobId }, { status, runId, sessionId, response, error, artifacts = [] }, decision) {
    const execution = waitingFor(decision, jobId);
    const step = execution && stepOf(decision, execution, execution.path.at(-1)?.stepId);
    if (!execution || step?.kind !== 'agent') return;
    const { executionId } = execution;
    leave(decision, executionId, {
      ...{ run_id: runId ?? null, status, response: response ?? null, artifacts },
      ...{ error: error ?? null, session_id: sessionId ?? null, tool_calls: [] },
    });
    if (status === 'completed' || step.continueOnError) proceed(decision, executionId, step.next);
    else fail(decision, executionId, error ?? `Its run was ${status}.`);
  },
  onUndelivered: ({ id }, cause, decision) => reportTrouble(decision, id, `A post could not be sent. ${cause}`),
};

export function takeToolCall({ jobId, content }: Heard<'workflow.called'>, decision: Decision): void {
  const execution = waitingFor(decision, jobId);
  if (execution) decision.emit({ type: 'execution.called', executionId: execution.executionId, content });
}

export function takeReview({ approvalId, status, person, content }: Heard<'approval.ended'>, decision: Decision): void {
  const { executionId } = decision.get(reviews, approvalId) ?? {};
  if (!executionId) return;
  const execution = decision.need(executions, executionId);
  const visit = execution.path.at(-1);
  const edit = status === 'granted' ? content?.answer : undefined;
  leave(decision, executionId, {
    status,
    text: edit || visit?.input?.text,
    edited: !!edit,
    decided_by: person ?? null,
  });
  if (status === 'granted') proceed(decision, executionId, stepOf(decision, execution, visit?.stepId)?.next);
  else end(decision, executionId, status === 'withdrawn' ? 'cancelled' : status, person);
}

/** `stop`, `reset` or `status`, said in a thread that a workflow took. */
export function takeControl({ origin, word, person }: Heard<'workflow.controlled'>, decision: Decision): void {
  const { thread, to } = origin;
  const open = (decision.get(workflowThreads, thread)?.open ?? []).flatMap((id) => decision.get(executions, id) ?? []);
  if (word === 'reset') decision.emit({ type: 'workflow.reset', thread, person });
  if (word === 'stop') for (const execution of open) cancel(decision, execution, person);

  const lines = open.map(({ executionId, path }) => {
    const awaited = path.at(-1)?.kind === 'approval' ? 'an approval' : 'an agent';
    return `Execution \`${executionId}\` is waiting for ${awaited}.`;
  });
  const busy = word === 'stop' ? 'Stopped.' : lines.slice(0, 10).join('\n');
  const text = word === 'reset' ? 'Starting afresh.' : open.length > 0 ? busy : 'Nothing is running here.';
  decision.emit({ type: 'delivery.requested', deliveryId: decision.newId('dlv'), to, content: { text } });
}

function cancel(decision: Decision, { executionId, path }: ExecutionRow, person: string): void {
  const { runId, approvalId } = path.at(-1) ?? {};
  if (runId) cancelRun(decision, runId);
  if (approvalId) sendErrand(decision, { type: 'review.withdraw', approvalId });
  end(decision, executionId, 'cancelled', person);
}
