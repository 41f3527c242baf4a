import type { CoordinatorEvent } from '@onedoor/contracts';
import { advance, type Decision, type Policy } from './deliveries.ts';
import { cards, parts } from './tables.ts';

export type ApprovalEnded = Extract<CoordinatorEvent, { type: 'approval.ended' }>;

export function endCards({ approvalId, status, person }: ApprovalEnded, decision: Decision, policy: Policy): void {
  const by = person ? ` by ${person}` : '';
  const outcomes = {
    granted: `Approved${by}.`,
    denied: `Denied${by}.`,
    expired: 'Expired: nobody decided in time.',
    withdrawn: 'Withdrawn: the run has ended.',
  };
  decision.emit({ type: 'cards.ended', approvalId, outcome: outcomes[status] });
  updateCards(approvalId, decision, policy);
}

/** A card may be posted before its approval ends or after, so this follows both. */
export function updateCards(approvalId: string, decision: Decision, policy: Policy): void {
  const { outcome, open = [] } = decision.get(cards, approvalId) ?? {};
  if (outcome === undefined) return;
  for (const partId of open) {
    decision.emit({ type: 'card.outdated', approvalId, partId });
    advance(decision.need(parts, partId).to, decision, policy);
  }
}
