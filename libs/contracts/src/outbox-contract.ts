import { z } from 'zod';
import { PreviewFacts } from './coordinator-events.ts';
import type { Card, PostFormat } from './courier.ts';
import { event } from './event.ts';
import { DigestEvents } from './mailing.ts';
import { Author, Destination, Id, Place, TimeMs } from './values.ts';

export const OutboxCommand = z.discriminatedUnion('type', [
  z.object({ type: z.literal('delivery.retry'), partId: Id }),
  z.object({ type: z.literal('delivery.discard'), partId: Id }),
  z.object({ type: z.literal('mailing.start'), sinceMs: TimeMs }),
]);
export type OutboxCommand = z.infer<typeof OutboxCommand>;

const partId = Id;
const previewId = Id;
const landing = z.object({ deliveryId: Id, runId: Id.optional(), place: Place }).optional();
const texts = z.object({ texts: z.array(z.string()), subject: z.string().optional() }).optional();

export const OutboxEvent = z.discriminatedUnion('type', [
  event('delivery.accepted', {
    deliveryId: Id,
    runId: Id.optional(),
    to: Destination,
    author: Author.optional(),
    requestedAtMs: TimeMs,
    parts: z.int().positive(),
    card: z.object({ approvalId: Id }).optional(),
    preview: z.object({ previewId, onlyIfShown: z.boolean() }).optional(),
    /** Digests. Their names follow the parts in `texts`. */
    files: z.array(Id).optional(),
    content: texts,
  }),
  event('part.sending', { partId }),
  event('part.checking', { partId }),
  event('part.sent', {
    partId,
    messageId: z.string(),
    /** On a delivery's first part: where it landed, so that a reply under it can be traced to its run. */
    first: landing,
    /** The same, on the other parts of a scheduled post, each of which can begin a thread. */
    later: landing,
  }),
  event('part.postponed', { partId, untilMs: TimeMs, inDoubt: z.boolean(), reason: z.string() }),
  event('part.recut', { partId, format: z.enum(['markdown', 'plain']), parts: z.int().positive(), content: texts }),
  event('part.staged', { partId, fileId: Id }),
  /** The message that it was to be written over is gone, so it is posted afresh. */
  event('part.detached', { partId, reason: z.string() }),
  event('part.skipped', { partId, reason: z.string() }),
  event('part.died', { partId, reason: z.string() }),
  event('part.revived', { partId }),
  event('part.discarded', { partId }),
  event('preview.accepted', { preview: PreviewFacts }),
  event('preview.opening', { previewId }),
  event('preview.doubted', { previewId, untilMs: TimeMs }),
  event('preview.checking', { previewId }),
  event('preview.shown', { previewId, messageId: z.string() }),
  event('preview.forgone', { previewId, reason: z.string() }),
  event('preview.withdrawn', { previewId }),
  event('preview.closed', { previewId, partId }),
  ...DigestEvents,
  event('cards.ended', { approvalId: Id, outcome: z.string() }),
  event('card.outdated', { approvalId: Id, partId }),
  event('room.redirected', { room: z.string(), to: Id }),
  event('part.redirected', { partId, room: Id }),
  event('room.held', { room: z.string(), untilMs: TimeMs }),
]);
export type OutboxEvent = z.infer<typeof OutboxEvent>;

/** One message of a delivery. */
export interface PartRow {
  partId: string;
  deliveryId: string;
  runId?: string;
  to: Destination;
  /** The id that its room has now, if that has changed. `to` keeps its place in line. */
  movedTo?: string;
  author?: Author;
  format: PostFormat;
  card?: Card;
  /** The message that it is written over, instead of being posted. */
  replaces?: string;
  /** It takes that message down instead. */
  removes?: boolean;
  preview?: { previewId: string; onlyIfShown: boolean };
  /** The digest of a file to upload, whose name is the text. */
  file?: string;
  /** The platform's id for that file, once it has the bytes. */
  fileId?: string;
  /** `blocked` is a part behind a dead one of the same delivery. */
  status: 'waiting' | 'sending' | 'checking' | 'delivered' | 'dead' | 'blocked' | 'discarded' | 'skipped';
  requestedAtMs: number;
  /** The part that follows it to the same thread. */
  next?: string;
  tries: number;
  recuts?: number;
  firstSentAtMs?: number;
  triedAtMs?: number;
  untilMs?: number;
  /** It may have been posted, so it is looked for before it is sent again. */
  inDoubt?: boolean;
  reason?: string;
  messageId?: string;
  subject?: string;
  text?: string;
}

/** A run that is being shown at work. Its opening is recorded, and its edits are not. */
export interface PreviewRow extends PreviewFacts {
  /** `forgone` shows a status and no more. */
  status: 'watching' | 'opening' | 'doubted' | 'checking' | 'showing' | 'forgone';
  tries: number;
  openedAtMs?: number;
  untilMs?: number;
  messageId?: string;
  /** A part is in line to take its place, or to take it down. */
  claimed?: boolean;
}
