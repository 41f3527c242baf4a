import type { OutboxEvent, PartRow } from '@onedoor/contracts';
import type { Evolvers, Rows } from '@onedoor/log';
import { cards, holds, keyOfLane, lanes, parts, redirects } from './tables.ts';

function enqueue(rows: Rows, part: PartRow): void {
  const { partId } = part;
  const key = keyOfLane(part.to);
  const lane = rows.get(lanes, key);
  rows.put(parts, partId, { ...part, next: undefined });
  if (lane) rows.patch(parts, lane.tail, { next: partId });
  rows.put(lanes, key, { head: lane?.head ?? partId, tail: partId });
}

/** Takes a lane's head out of it. The part keeps its `next`, by which a dead delivery's other parts are found. */
function dequeue(rows: Rows, part: PartRow, change: Partial<PartRow>): void {
  rows.patch(parts, part.partId, { ...change, untilMs: undefined });
  if (part.next === undefined) rows.delete(lanes, keyOfLane(part.to));
  else rows.patch(lanes, keyOfLane(part.to), { head: part.next });
}

/** This part, and those of the same delivery that follow it. */
function restOfDelivery(rows: Rows, partId: string): PartRow[] {
  const rest = [rows.need(parts, partId)];
  for (const { next, deliveryId } of rest) if (next?.startsWith(`${deliveryId}.`)) rest.push(rows.need(parts, next));
  return rest;
}

function begin(rows: Rows, partId: string, status: 'sending' | 'checking', atMs: number): void {
  const { tries, firstSentAtMs = atMs } = rows.need(parts, partId);
  rows.patch(parts, partId, { status, tries: tries + 1, firstSentAtMs, triedAtMs: atMs, untilMs: undefined });
}

export const evolvers: Evolvers<OutboxEvent> = {
  'delivery.accepted'({ deliveryId, runId, to, author, card, requestedAtMs, parts: count, content }, rows) {
    const common = {
      deliveryId,
      runId,
      to,
      author,
      requestedAtMs,
      format: 'markdown',
      status: 'waiting',
      tries: 0,
    } as const;
    for (let index = 0; index < count; index++) {
      const own = { text: content?.texts[index], card: index === count - 1 ? card : undefined };
      enqueue(rows, { ...common, ...own, partId: `${deliveryId}.${index}` });
    }
  },
  'part.sending': ({ partId, atMs }, rows) => begin(rows, partId, 'sending', atMs),
  'part.checking': ({ partId, atMs }, rows) => begin(rows, partId, 'checking', atMs),
  'part.sent'({ partId, messageId }, rows) {
    const part = rows.need(parts, partId);
    // A private message cannot be edited.
    const approvalId = part.card?.outcome || part.to.onlyFor ? undefined : part.card?.approvalId;
    dequeue(rows, part, { status: 'delivered', messageId, text: approvalId && part.text, inDoubt: undefined });
    if (!approvalId) return;
    const known = rows.get(cards, approvalId);
    rows.put(cards, approvalId, { ...known, open: [...(known?.open ?? []), partId] });
  },
  'cards.ended': ({ approvalId, outcome }, rows) =>
    rows.put(cards, approvalId, { open: rows.get(cards, approvalId)?.open ?? [], outcome }),
  'card.outdated'({ approvalId, partId, atMs }, rows) {
    const { open, outcome } = rows.need(cards, approvalId);
    const { runId, to, author, format, text, messageId } = rows.need(parts, partId);
    const deliveryId = `outcome-${partId}`;
    const edit = { runId, to, author, format, text, replaces: messageId, card: { approvalId, outcome } };
    enqueue(rows, { ...edit, deliveryId, partId: `${deliveryId}.1`, requestedAtMs: atMs, status: 'waiting', tries: 0 });
    rows.patch(parts, partId, { text: undefined });
    rows.patch(cards, approvalId, { open: open.filter((other) => other !== partId) });
  },
  'part.postponed': ({ partId, untilMs, inDoubt, reason }, rows) =>
    rows.patch(parts, partId, { status: 'waiting', untilMs, inDoubt, reason }),

  // The part keeps the first piece, and the others are linked in behind it.
  'part.recut'({ partId, format, parts: count, content }, rows) {
    const part = rows.need(parts, partId);
    const recuts = (part.recuts ?? 0) + 1;
    const ids = Array.from({ length: count }, (_, index) => (index === 0 ? partId : `${partId}.${recuts}-${index}`));
    for (const [index, id] of ids.entries()) {
      const piece = { partId: id, format, recuts, text: content?.texts[index], next: ids[index + 1] ?? part.next };
      const ends = {
        replaces: index === 0 ? part.replaces : undefined,
        card: index === count - 1 ? part.card : undefined,
      };
      rows.put(parts, id, { ...part, ...piece, ...ends, status: 'waiting' });
    }
    if (part.next === undefined) rows.patch(lanes, keyOfLane(part.to), { tail: ids.at(-1) });
  },

  'part.died'({ partId, reason }, rows) {
    for (const part of restOfDelivery(rows, partId)) {
      dequeue(rows, part, part.partId === partId ? { status: 'dead', reason } : { status: 'blocked' });
    }
  },
  'part.revived'({ partId, atMs }, rows) {
    for (const part of restOfDelivery(rows, partId)) enqueue(rows, { ...part, status: 'waiting', requestedAtMs: atMs });
  },
  'part.discarded'({ partId }, rows) {
    for (const part of restOfDelivery(rows, partId)) rows.patch(parts, part.partId, { status: 'discarded' });
  },
  'part.redirected': ({ partId, room }, rows) => rows.patch(parts, partId, { movedTo: room }),
  'room.redirected': ({ room, to }, rows) => rows.put(redirects, room, { to }),
  'room.held': ({ room, untilMs }, rows) => rows.put(holds, room, { untilMs }),
};
