import { type CommandOf, type Outcome, refuse } from '@onedoor/contracts';
import { findAgent } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { say } from '../notices.ts';
import { hold } from '../routing/hold.ts';
import { findIdentity, idOfSender } from '../routing/tables.ts';
import { settleApproval } from './approvals.ts';
import { approvals } from './tables.ts';

/** Anyone who sees a button can press it, so every click is checked against the approvers. */
export function takeClick(click: CommandOf<'chat.click'>, decision: Decision): Outcome {
  const { place, sender, approvalId, granted } = click;
  const senderId = idOfSender(place.platform, sender);
  const identity = findIdentity(decision, senderId);
  if (!identity) return hold(click, decision);

  const approval = decision.get(approvals, approvalId);
  const person = identity.email ?? senderId;
  const unknown = identity.email ? '' : ' I could not find out your email address. Try again in a minute.';
  const outcome = !approval
    ? refuse('not_found', 'I do not know this request.')
    : approval.approvers.some((one) => one === person || one === senderId)
      ? settleApproval(decision, approval, { person, granted })
      : refuse('forbidden', `You are not an approver of this request, so it is unchanged.${unknown}`);
  if ('refused' in outcome) {
    say(decision, { ...place, onlyFor: sender }, outcome.message, findAgent(decision, approval?.agentId));
  }
  return outcome;
}
