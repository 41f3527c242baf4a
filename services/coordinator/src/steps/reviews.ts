import { type CommandOf, type Outcome, PERSON_ROOM_PREFIX, refuse } from '@onedoor/contracts';
import { settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { say } from '../notices.ts';
import { hold } from '../routing/hold.ts';
import { findIdentity, idOfSender } from '../routing/tables.ts';
import { placeOfReply } from '../routing/who-answers.ts';
import { settleApproval } from './approvals.ts';
import { describeReview } from './requests.ts';
import { approvals } from './tables.ts';

// A review is the approval of a workflow's reply. It belongs to an execution, not to a run.

const EDIT = /^`?edit\s+`?(apr_\w+)`?:?\s+(?=\S)/i;

export const reviewHandlers = {
  /** The draft goes to the approvers alone: in the thread, it would already be out. */
  'review.request'(request: CommandOf<'review.request'>, decision: Decision): undefined {
    const { approvalId, workflowId, executionId, stepId, approvers, expiresMs, origin, text } = request;
    const about = { approvalId, runId: executionId, stepId, kind: 'reply', name: workflowId } as const;
    const approval = { ...about, approvers, expiresAtMs: decision.nowMs + expiresMs };
    decision.emit({ type: 'approval.requested', approval, content: { input: text } });
    const platform = origin?.to.platform ?? settingsOf(decision)?.platforms[0];
    if (!platform) return;
    for (const approver of new Set(approvers)) {
      const to = { platform, workspace: origin?.to.workspace, room: PERSON_ROOM_PREFIX + approver };
      say(decision, to, describeReview(decision.need(approvals, approvalId)), undefined, undefined, {
        card: { approvalId },
      });
    }
  },
  'review.withdraw'({ approvalId }: CommandOf<'review.withdraw'>, decision: Decision): undefined {
    if (decision.get(approvals, approvalId)?.status !== 'pending') return;
    decision.emit({ type: 'approval.ended', approvalId, status: 'withdrawn' });
  },
};

/** `edit ID TEXT` approves a reply in other words. Undefined for any other message. */
export function takeEdit(message: CommandOf<'message.receive'>, decision: Decision): Outcome | undefined {
  const { place, sender, bot, direct, addressee, content } = message;
  const edit = !bot && (direct || addressee === 'us') ? EDIT.exec(content.text) : null;
  if (!edit) return undefined;
  const identity = findIdentity(decision, idOfSender(place.platform, sender));
  if (!identity) return hold(message, decision);

  const approval = decision.get(approvals, edit[1] ?? '');
  const person = identity.email ?? '';
  const outcome =
    approval?.kind === 'reply' && approval.approvers.includes(person)
      ? settleApproval(decision, approval, { person, granted: true, answer: content.text.slice(edit[0].length) })
      : refuse('forbidden', 'No reply with that id waits for your approval.');
  const to = { ...placeOfReply(message), after: message.messageId, onlyFor: direct ? undefined : sender };
  say(decision, to, 'refused' in outcome ? outcome.message : 'Approved, in your words.', undefined);
  return outcome;
}
