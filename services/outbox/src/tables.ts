import { type Destination, keyOfPlace, type PartRow, type Place } from '@onedoor/contracts';
import type { Table } from '@onedoor/log';

export interface PartEffect {
  part: PartRow;
}

export const parts: Table<PartRow, PartEffect> = {
  name: 'parts',
  columns: ({ status }) => ({ status }),
  dueAtMs: (part) => part.untilMs,
  effect: (part) =>
    part.status === 'sending' || part.status === 'checking' ? { id: String(part.tries), part } : undefined,
};

/** The parts bound for one thread form a list through `next`. Only its head may be sent, which keeps their order. */
export const lanes: Table<{ head: string; tail: string }> = { name: 'lanes' };

/** Rooms that a rate limit holds back. */
export const holds: Table<{ untilMs: number }> = { name: 'holds' };

/** Rooms whose id has changed. */
export const redirects: Table<{ to: string }> = { name: 'redirects' };

/** By approval: the parts that show its buttons, and its outcome once it has one. */
export const cards: Table<{ open: string[]; outcome?: string }> = { name: 'cards' };

export const keyOfLane: (to: Destination) => string = keyOfPlace;

export function keyOfRoom({ platform, room }: Place): string {
  return `${platform}:${room}`;
}
