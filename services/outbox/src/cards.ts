import type { CoordinatorEvent, OutboxEvent, PartRow } from '@onedoor/contracts';
import type { Evolvers, Rows } from '@onedoor/log';
import { advance } from './advance.ts';
import { enqueue } from './lanes.ts';
import type { Decision, Policy } from './policy.ts';
import { cards, parts } from './tables.ts';

type ApprovalEnded = Extract<CoordinatorEvent, { type: 'approval.ended' }>;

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

/** For a part that was sent: whether it shows buttons that must be taken away later. A private one cannot be edited. */
export function noteCard(rows: Rows, { partId, card, to }: PartRow): boolean {
  if (!card || card.outcome !== undefined || to.onlyFor) return false;
  const known = rows.get(cards, card.approvalId);
  rows.put(cards, card.approvalId, { ...known, open: [...(known?.open ?? []), partId] });
  return true;
}

export const cardEvolvers = {
  'cards.ended': ({ approvalId, outcome }, rows) =>
    rows.put(cards, approvalId, { open: rows.get(cards, approvalId)?.open ?? [], outcome }),
  'card.outdated'({ approvalId, partId, atMs }, rows) {
    const { open, outcome } = rows.need(cards, approvalId);
    const { runId, to, author, format, text, messageId } = rows.need(parts, partId);
    const deliveryId = `outcome-${partId}`;
    const edit = { runId, to, author, format, text, replaces: messageId, card: { approvalId, outcome } };
    enqueue(rows, { ...edit, deliveryId, partId: `${deliveryId}.edit`, requestedAtMs: atMs });
    rows.patch(parts, partId, { text: undefined });
    rows.patch(cards, approvalId, { open: open.filter((other) => other !== partId) });
  },
} satisfies Partial<Evolvers<OutboxEvent>>;
