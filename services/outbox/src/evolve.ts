import type { OutboxEvent } from '@onedoor/contracts';
import type { Evolvers, Rows } from '@onedoor/log';
import { cardEvolvers, noteCard } from './cards.ts';
import { digestEvolvers } from './digests.ts';
import { previewEvolvers } from './evolve-previews.ts';
import { dequeue, enqueue, restOfDelivery } from './lanes.ts';
import { holds, keyOfLane, lanes, parts, previews, redirects } from './tables.ts';

function begin(rows: Rows, partId: string, status: 'sending' | 'checking', atMs: number): void {
  const { tries, firstSentAtMs = atMs } = rows.need(parts, partId);
  rows.patch(parts, partId, { status, tries: tries + 1, firstSentAtMs, triedAtMs: atMs, untilMs: undefined });
}

export const evolvers: Evolvers<OutboxEvent> = {
  ...cardEvolvers,
  ...previewEvolvers,
  ...digestEvolvers,

  'delivery.accepted'(event, rows) {
    const { deliveryId, runId, to, author, requestedAtMs, parts: count, files = [], preview, content } = event;
    for (let index = 0; index < count + files.length; index++) {
      enqueue(rows, {
        ...{ deliveryId, runId, to, author, requestedAtMs },
        partId: `${deliveryId}.${index}`,
        format: 'markdown',
        text: content?.texts[index],
        subject: content?.subject,
        preview: index === 0 ? preview : undefined,
        card: index === count - 1 ? event.card : undefined,
        file: index < count ? undefined : files[index - count],
      });
    }
    if (preview && rows.get(previews, preview.previewId)) rows.patch(previews, preview.previewId, { claimed: true });
  },
  'part.sending': ({ partId, atMs }, rows) => begin(rows, partId, 'sending', atMs),
  'part.checking': ({ partId, atMs }, rows) => begin(rows, partId, 'checking', atMs),
  'part.staged': ({ partId, fileId }, rows) =>
    rows.patch(parts, partId, { status: 'waiting', fileId, inDoubt: undefined }),
  'part.sent'({ partId, messageId }, rows) {
    const part = rows.need(parts, partId);
    const text = noteCard(rows, part) ? part.text : undefined;
    dequeue(rows, part, { status: 'delivered', messageId, text, subject: undefined, inDoubt: undefined });
  },
  'part.postponed': ({ partId, untilMs, inDoubt, reason }, rows) =>
    rows.patch(parts, partId, { status: 'waiting', untilMs, inDoubt, reason }),
  'part.detached': ({ partId, reason }, rows) =>
    rows.patch(parts, partId, { status: 'waiting', replaces: undefined, reason }),

  // The part keeps the first piece, and the others are linked in behind it.
  'part.recut'({ partId, format, parts: count, content }, rows) {
    const { replaces, preview, card, ...part } = rows.need(parts, partId);
    const recuts = (part.recuts ?? 0) + 1;
    const ids = Array.from({ length: count }, (_, index) => (index === 0 ? partId : `${partId}.${recuts}-${index}`));
    for (const [index, id] of ids.entries()) {
      const piece = { partId: id, format, recuts, text: content?.texts[index], next: ids[index + 1] ?? part.next };
      const ends = { ...(index === 0 && { replaces, preview }), ...(index === count - 1 && { card }) };
      rows.put(parts, id, { ...part, ...piece, ...ends, status: 'waiting' });
    }
    if (part.next === undefined) rows.patch(lanes, keyOfLane(part.to), { tail: ids.at(-1) });
  },

  // A file stands alone. What follows a text makes no sense without it.
  'part.skipped'({ partId, reason }, rows) {
    const first = rows.need(parts, partId);
    for (const part of first.file ? [first] : restOfDelivery(rows, partId)) {
      dequeue(rows, part, { status: 'skipped', reason, text: undefined });
    }
  },
  'part.died'({ partId, reason }, rows) {
    for (const part of restOfDelivery(rows, partId)) {
      dequeue(rows, part, part.partId === partId ? { status: 'dead', reason } : { status: 'blocked' });
    }
  },
  'part.revived'({ partId, atMs }, rows) {
    for (const part of restOfDelivery(rows, partId)) enqueue(rows, { ...part, requestedAtMs: atMs });
  },
  'part.discarded'({ partId }, rows) {
    for (const part of restOfDelivery(rows, partId)) rows.patch(parts, part.partId, { status: 'discarded' });
  },
  'part.redirected': ({ partId, room }, rows) => rows.patch(parts, partId, { movedTo: room }),
  'room.redirected': ({ room, to }, rows) => rows.put(redirects, room, { to }),
  'room.held': ({ room, untilMs }, rows) => rows.put(holds, room, { untilMs }),
};
