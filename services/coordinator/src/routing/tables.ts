import type { RowReader, Table } from '@onedoor/log';

export interface ThreadRow {
  agentId: string;
  /** Whoever first brought an agent in. */
  starter: string;
  /** Several people talk here, so a message is not always meant for the agent. */
  crowded?: boolean;
}

/** What a platform said about one of its users. */
export interface PersonRow {
  email?: string;
  name?: string;
  validUntilMs: number;
}

/** Runs started, as [second of the message's own time, count], the most recently touched last. */
export type RateRow = { seconds: [number, number][] };

export const threads: Table<ThreadRow> = { name: 'threads' };
export const people: Table<PersonRow> = { name: 'people' };
export const rates: Table<RateRow> = { name: 'rates' };

export function idOfSender(platform: string, senderId: string): string {
  return `${platform}:${senderId}`;
}

export function findIdentity(rows: RowReader & { nowMs: number }, person: string): PersonRow | undefined {
  const row = rows.get(people, person);
  return row && row.validUntilMs > rows.nowMs ? row : undefined;
}
