import { z } from 'zod';
import type { Command } from './command.ts';
import type { CoordinatorCommand } from './coordinator-commands.ts';
import { event } from './event.ts';
import { Id, TimeMs } from './values.ts';

// Our presence on a platform: where we are installed, which rooms we are in, and what we missed there.

const within = { platform: Id, workspace: Id.optional() };
const inRoom = { ...within, room: Id, happenedAtMs: TimeMs };
const Name = z.string().max(200);

export const PRESENCE_COMMANDS = [
  /** We hear the platform from `atMs` on. Without `deafSinceMs`, we never did before. */
  z.object({
    type: z.literal('presence.resume'),
    ...within,
    atMs: TimeMs,
    deafSinceMs: TimeMs.optional(),
    installedAtMs: TimeMs.optional(),
  }),
  z.object({ type: z.literal('presence.end'), platform: Id, workspace: Id, happenedAtMs: TimeMs }),
  /** What the platform's own list of our rooms says. */
  z.object({ type: z.literal('room.list'), ...inRoom, joined: z.boolean(), name: Name.optional() }),
] as const;
export type PresenceCommand = z.infer<(typeof PRESENCE_COMMANDS)[number]>;

/** Comes again when the name is learnt or changes, and for the new id of a room that was re-keyed. */
const RoomJoined = event('room.joined', { ...inRoom, name: Name.optional() });
const RoomLeft = event('room.left', inRoom);

export const PRESENCE_EVENTS = [
  event('presence.began', { ...within, beganAtMs: TimeMs }),
  event('presence.ended', { platform: Id, workspace: Id, happenedAtMs: TimeMs }),
  event('presence.forgotten', within),
  event('survey.started', { ...within, missedSinceMs: TimeMs.optional() }),
  event('survey.finished', within),
  RoomJoined,
  RoomLeft,
] as const;
export type PresenceEvent = z.infer<(typeof PRESENCE_EVENTS)[number]>;

export interface PresenceRow {
  platform: string;
  /** Absent when the config holds the token. */
  workspace?: string;
  /** The first start, or the latest install. Nothing from before it is ever answered. */
  beganAtMs: number;
  endedAtMs?: number;
  /** Its token is still to be deleted. */
  forgetting?: boolean;
  round: number;
  /** Present while the list of rooms, and what was missed in them, is still to be read. */
  survey?: { missedSinceMs?: number };
}

/** A channel or space that we are in, or once were. Direct messages are not listed. */
export interface JoinedRoomRow {
  platform: string;
  workspace?: string;
  room: string;
  joined: boolean;
  /** Without its "#". Absent until it has been looked up. */
  name?: string;
  changedAtMs: number;
}

export interface ListedRoom {
  room: string;
  name?: string;
  kind: 'room' | 'direct' | 'group-direct';
  /** People of other organisations are in it. */
  shared: boolean;
}

/** How a platform tells where we are. Each method waits out rate limits, and throws when it cannot say. */
export interface Presence {
  rooms(signal: AbortSignal): Promise<ListedRoom[]>;
  /** The commands for what was said since then, oldest first. `threads` are those that we are known to be in. */
  missed(
    room: ListedRoom,
    threads: string[],
    sinceMs: number,
    signal: AbortSignal,
  ): Promise<Command<CoordinatorCommand>[]>;
}

/** Whether a platform can reach us right now. */
export interface Connection {
  platform: string;
  via: 'http' | 'socket' | 'pull';
  up: boolean;
  /** Why it is down. */
  cause?: string;
  checkedAtMs: number;
  lastUpAtMs?: number;
}
