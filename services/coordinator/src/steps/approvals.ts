import {
  type ApprovalRow,
  type ApprovalRule,
  type CommandOf,
  mayDecide,
  nameOfCaller,
  type Outcome,
  type RunRow,
  refuse,
  type StepRequest,
} from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { idOfSender } from '../routing/tables.ts';
import { beginRun, cancelRun } from '../runs/lifecycle.ts';
import { runs } from '../runs/tables.ts';
import { postRequest } from './requests.ts';
import { approvals } from './tables.ts';

const DEFAULT_EXPIRY_MS = 24 * 3600 * 1000;

export function requestApproval(
  decision: Decision,
  run: RunRow,
  step: StepRequest,
  rule: ApprovalRule | undefined,
): void {
  const { runId } = run;
  const { stepId, name, input } = step;
  const kind = step.kind === 'question' || step.kind === 'plan' ? step.kind : 'tool';
  const approvalId = decision.newId('apr');
  const approvers = [...new Set(approversOf(run, kind, rule))];
  const expiresAtMs = decision.nowMs + (rule?.expiresMs ?? DEFAULT_EXPIRY_MS);
  const approval = { approvalId, runId, stepId, kind, name, approvers, expiresAtMs } as const;
  decision.emit({ type: 'approval.requested', approval, content: { input } });
  postRequest(decision, run, decision.need(approvals, approvalId));
}

function approversOf(run: RunRow, kind: ApprovalRow['kind'], rule: ApprovalRule | undefined): string[] {
  if (kind === 'tool') return rule?.approvers?.length ? rule.approvers : [run.runsAs];
  const asker = [run.person];
  if (run.app) asker.push(`app:${run.app}`);
  if (run.to && run.sender) asker.push(idOfSender(run.to.platform, run.sender.id));
  return kind === 'plan' ? [...asker, run.runsAs] : asker;
}

export function decideApproval(command: CommandOf<'approval.decide'>, decision: Decision): Outcome {
  const { caller, approvalId, granted, answer } = command;
  const approval = decision.get(approvals, approvalId);
  if (!approval) return refuse('not_found', `There is no approval "${approvalId}".`);
  if (!mayDecide(caller, approval))
    return refuse('forbidden', 'You are not an approver of this request, so it is unchanged.');
  if (approval.kind === 'question' && granted && !answer)
    return refuse('invalid', 'This is a question. Give an answer.');
  return settleApproval(decision, approval, { person: nameOfCaller(caller), granted, answer });
}

/** The caller has checked that this person may decide. */
export function settleApproval(
  decision: Decision,
  approval: ApprovalRow,
  { person, granted, answer }: { person: string; granted: boolean; answer?: string },
): Outcome {
  const { approvalId } = approval;
  expireIfDue(approvalId, decision);
  const status = granted ? 'granted' : 'denied';
  const { status: before, answer: answered } = decision.need(approvals, approvalId);
  if (before === 'pending') endApproval(decision, approval, { status, person, answer });
  // A decision can be delivered twice, so the same one again succeeds and changes nothing.
  else if (before !== status) return refuse('conflict', `This request is already ${before}.`);
  else if (approval.kind === 'question' && granted && answer !== answered)
    return refuse('conflict', 'This question already has another answer.');
  else if (approval.kind === 'reply' && granted && answer !== undefined && answer !== answered)
    return refuse('conflict', 'This reply was already approved in other words.');
  return { result: { runId: approval.runId } };
}

export function expireIfDue(approvalId: string, decision: Decision): void {
  const approval = decision.need(approvals, approvalId);
  if (approval.status === 'pending' && decision.nowMs >= approval.expiresAtMs) {
    endApproval(decision, approval, { status: 'expired' });
  }
}

interface Ending {
  status: 'granted' | 'denied' | 'expired';
  person?: string;
  answer?: string;
}

/** Records the decision as the step's result, except that an approved tool has yet to run. */
export function endApproval(decision: Decision, approval: ApprovalRow, { status, person, answer }: Ending): void {
  const { approvalId, runId, stepId, kind } = approval;
  const wasParked = kind !== 'reply' && decision.need(runs, runId).status === 'input-required';
  decision.emit({ type: 'approval.ended', approvalId, status, person, content: { answer } });
  // The scheduler takes it from here.
  if (kind === 'reply') return;

  const reason =
    status === 'expired' ? 'Nobody decided in time.' : `Denied by ${person}${answer ? `: ${answer}` : '.'}`;
  if (status !== 'granted') {
    decision.emit({ type: 'step.finished', runId, stepId, status: 'refused', content: { output: reason } });
  } else if (kind !== 'tool') {
    decision.emit({ type: 'step.finished', runId, stepId, status: 'done', content: { output: answer } });
  }

  const run = decision.need(runs, runId);
  if (kind === 'plan' && status !== 'granted')
    cancelRun(decision, run, { person, notice: `The plan was not approved. ${reason}` });
  else if (wasParked && run.status === 'queued') beginRun(decision, runId);
}
