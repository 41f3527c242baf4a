import {
  type Destination,
  type DigestRow,
  keyOfPlace,
  keyOn,
  type PartRow,
  type Place,
  type PreviewRow,
} from '@onedoor/contracts';
import type { Table } from '@onedoor/log';

export type Effect = { part: PartRow } | { preview: PreviewRow } | { mailing: true };

export const parts: Table<PartRow, Effect> = {
  name: 'parts',
  traced: true,
  columns: ({ status }) => ({ status }),
  dueAtMs: (part) => part.untilMs,
  effect: (part) =>
    part.status === 'sending' || part.status === 'checking' ? { id: String(part.tries), part } : undefined,
};

/** The parts bound for one thread form a list through `next`. Only its head may be sent, which keeps their order. */
export const lanes: Table<{ head: string; tail: string }> = { name: 'lanes', sparse: true };

/** Rooms that a rate limit holds back. */
export const holds: Table<{ untilMs: number }> = { name: 'holds', sparse: true };

/** Rooms whose id has changed. */
export const redirects: Table<{ to: string }> = { name: 'redirects', sparse: true };

/** By approval: the parts that show its buttons, and its outcome once it has one. */
export const cards: Table<{ open: string[]; outcome?: string }> = { name: 'cards' };

export const previews: Table<PreviewRow, Effect> = {
  name: 'previews',
  dueAtMs: (preview) => preview.untilMs,
  effect: (preview) => ({ id: `${preview.status}/${preview.tries}`, preview }),
};

/** By lane: the one preview that may be showing there. */
export const stages: Table<{ previewId: string }> = { name: 'stages' };

/** One row, while runs are mailed. Its effect lets a leader that does not mail them say so. */
export const mailing: Table<{ sinceMs: number }, Effect> = {
  name: 'mailing',
  effect: () => ({ id: 'on', mailing: true }),
};

/** Unfinished runs that may be mailed. */
export const digests: Table<DigestRow> = { name: 'digests' };

export const keyOfLane: (to: Destination) => string = keyOfPlace;

export function keyOfRoom({ platform, room }: Place): string {
  return keyOn(platform, room);
}
