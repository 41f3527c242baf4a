import { type ChatInput, type IdentityQuestion, keyOfPlace, keyOn, type Place } from '@onedoor/contracts';
import type { RowReader, Table } from '@onedoor/log';

export interface ThreadRow {
  agentId: string;
  /** It began in the agent's own room, so the desk answers in it. */
  bound?: boolean;
  /** The other agents that have been in it, which may still be at work. */
  others?: Pick<ThreadRow, 'agentId' | 'bound'>[];
  /** Whoever first brought an agent in. */
  starter?: string;
  /** The run whose scheduled post it began with, until someone replies. */
  postOf?: string;
  /** Several people talk here, so a message is not always meant for the agent. */
  crowded?: boolean;
  /** Until the next mention. */
  muted?: boolean;
}

/** What a platform said about one of its users. */
export interface PersonRow {
  email?: string;
  name?: string;
  validUntilMs: number;
}

/** Runs started, as [second of the message's own time, count], the most recently touched last. */
export type RateRow = { seconds: [number, number][] };

export interface RouteRow {
  /** The agent whose room it is. */
  agentId?: string;
  /** The id that the room had first. Threads and sessions stay keyed by it, so that a new id loses none. */
  firstId?: string;
  name?: string;
}

export interface Identification {
  kind: 'identify-held';
  question: IdentityQuestion;
}

interface HeldRow {
  question: IdentityQuestion;
  sinceMs: number;
  /** Each with the trace that it came in, where tracing is on. */
  inputs: (ChatInput & { trace?: string })[];
}

/** By sender: what waits for the platform to say who they are. */
export const held: Table<HeldRow, Identification> = {
  name: 'held',
  sparse: true,
  effect: ({ question, sinceMs }) => ({ id: `identify/${sinceMs}`, kind: 'identify-held', question }),
};

/** By thread: the bots' messages that were answered since a person last wrote. */
export const chains: Table<{ depth: number }> = { name: 'chains', sparse: true };

export const routes: Table<RouteRow> = { name: 'routes', sparse: true };
export const threads: Table<ThreadRow> = { name: 'threads' };
/** By thread: the workflow that took it. */
export const takenThreads: Table<{ workflowId: string; muted: boolean }> = { name: 'taken_threads' };
export const people: Table<PersonRow> = { name: 'people' };
export const rates: Table<RateRow> = { name: 'rates' };

export function idOfSender(platform: string, senderId: string): string {
  return `${platform}:${senderId}`;
}

export function findIdentity(rows: RowReader & { nowMs: number }, person: string): PersonRow | undefined {
  const row = rows.get(people, person);
  return row && row.validUntilMs > rows.nowMs ? row : undefined;
}

export function keyOfThread(rows: RowReader, place: Place): string {
  return keyOfPlace({
    ...place,
    room: rows.get(routes, keyOn(place.platform, place.room))?.firstId ?? place.room,
  });
}

/** The latest first. */
export function agentsOfThread({ agentId, bound, others = [] }: ThreadRow): NonNullable<ThreadRow['others']> {
  return [{ agentId, bound }, ...others];
}
