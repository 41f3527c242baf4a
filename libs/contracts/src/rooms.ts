import { z } from 'zod';
import { AgentFacts, DeliveryRequested } from './coordinator-events.ts';
import { RoomSettings } from './definition.ts';
import { event } from './event.ts';
import { PRESENCE_COMMANDS, PRESENCE_EVENTS } from './presence.ts';
import { SUBSCRIPTION_EVENTS, SubscriptionLapse } from './subscriptions.ts';
import { Email, Handle, Id, TimeMs } from './values.ts';

// The channel-provisioner's commands, events and rows.

const at = { platform: Id, room: Id };

export const RoomChange = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('renamed'), name: z.string().max(200) }),
  z.object({ kind: z.literal('moved'), to: Id }),
  z.object({ kind: z.enum(['archived', 'unarchived', 'deleted', 'left', 'joined']) }),
]);
export type RoomChange = z.infer<typeof RoomChange>;

export const RoomObservation = z.object({
  type: z.literal('room.observe'),
  ...at,
  workspace: Id.optional(),
  happenedAtMs: TimeMs,
  change: RoomChange,
});
export type RoomObservation = z.infer<typeof RoomObservation>;

export const ProvisionerCommand = z.discriminatedUnion('type', [
  RoomObservation,
  SubscriptionLapse,
  ...PRESENCE_COMMANDS,
]);
export type ProvisionerCommand = z.infer<typeof ProvisionerCommand>;

/** What an agent's room should be like. */
export const RoomWish = z.object({
  /** Before it is made valid for the platform. */
  name: z.string(),
  private: z.boolean(),
  /** A room that exists already, by id or as `#name`. */
  existing: Id.optional(),
  topic: z.string(),
  people: z.array(Email),
  introduction: z.string(),
  author: z.object({ name: z.string(), icon: z.string().optional() }),
  retired: z.boolean(),
});
export type RoomWish = z.infer<typeof RoomWish>;

export const KnownAgent = AgentFacts.pick({
  agentId: true,
  name: true,
  owner: true,
  definition: true,
  agentType: true,
  operators: true,
}).extend({
  retired: z.boolean().optional(),
  /** Someone asked for its room, or for this existing one. */
  request: z.object({ existing: Id.optional() }).optional(),
});
export type KnownAgent = z.infer<typeof KnownAgent>;

/** All that a room needs to know of a definition. */
export const RoomPlan = z.object({
  room: RoomSettings.optional(),
  icon: z.string().optional(),
  operators: z.array(Email),
  hasDesk: z.boolean(),
});
export type RoomPlan = z.infer<typeof RoomPlan>;

const of = { platform: Id, agentId: Handle };

const RoomBound = event('room.bound', { ...of, room: Id, name: z.string(), made: z.boolean() });
const RoomUnbound = event('room.unbound', { ...of, room: Id });
const RoomMoved = event('room.moved', { ...at, to: Id });
/** What the coordinator follows. */
export type BindingEvent = z.infer<typeof RoomBound | typeof RoomUnbound | typeof RoomMoved>;

export const ProvisionerEvent = z.discriminatedUnion('type', [
  event('plan.noted', { key: Id, plan: RoomPlan }),
  event('agent.noted', { agent: KnownAgent }),
  event('review.started', { platforms: z.array(Id) }),
  event('review.advanced', { after: Id.optional() }),

  event('room.wished', { ...of, wish: RoomWish.optional() }),
  event('room.named', { ...of, name: Id }),
  RoomBound,
  RoomUnbound,
  RoomMoved,
  event('room.topic-set', { ...of, topic: z.string() }),
  event('room.invited', { ...of, people: z.array(Email) }),
  event('room.introduced', of),
  event('room.paused', { ...of, problem: z.string(), untilMs: TimeMs }),
  event('room.resumed', of),
  event('room.renamed', { ...of, name: z.string(), happenedAtMs: TimeMs }),
  event('room.lost', { ...of, how: z.enum(['archived', 'deleted', 'left']).optional(), happenedAtMs: TimeMs }),
  DeliveryRequested,
  ...PRESENCE_EVENTS,
  ...SUBSCRIPTION_EVENTS,
]);
export type ProvisionerEvent = z.infer<typeof ProvisionerEvent>;

/** One agent's room on one platform. */
export interface RoomRow {
  platform: string;
  agentId: string;
  /** Absent once the agent is to have no room. */
  wish?: RoomWish;
  /** The name that is being created, or that the room has. */
  name?: string;
  room?: string;
  /** We created it, so we may set its topic and archive it. */
  made?: boolean;
  /** The `existing` that it was bound for. */
  boundFor?: string;
  topic?: string;
  invited?: string[];
  introduced?: boolean;
  /** A person took it away, which is reported and not undone. */
  lost?: 'archived' | 'deleted' | 'left';
  renamedAtMs?: number;
  lostAtMs?: number;
  problem?: string;
  pausedUntilMs?: number;
  failures?: number;
  /** Counts changes, so that each task has an id of its own. */
  version: number;
}

export interface RoomReport {
  state: 'pending' | 'ready' | 'blocked' | 'archived' | 'deleted' | 'left' | 'none';
  problem?: string;
}

export function reportOnRoom({ agentId, wish, room, lost, problem }: RoomRow): RoomReport {
  if (!wish || (wish.retired && !room)) return { state: 'none' };
  if (lost && wish.retired) return { state: lost };
  const again = `"onedoor rooms create ${agentId}" makes a new one.`;
  if (lost === 'left')
    return { state: lost, problem: `The bot was removed from the room. Invite it again, or ${again}` };
  if (lost) return { state: lost, problem: `Someone ${lost} the room. ${again}` };
  return { state: room ? 'ready' : problem ? 'blocked' : 'pending', problem };
}

export type RoomFault =
  { kind: 'lost'; how: 'archived' | 'deleted' | 'left' } | { kind: 'refused' | 'failed'; cause: string };

export interface FoundRoom {
  kind: 'found';
  room: string;
  name: string;
}

/** How a platform makes and keeps rooms. Each method waits out rate limits, and gives every fault as a result. */
export interface Rooms {
  /** Creates the room, or finds the one of that name that we created. `taken` if the name is anyone else's. */
  create(name: string, wish: RoomWish, signal: AbortSignal): Promise<FoundRoom | { kind: 'taken' } | RoomFault>;
  /** Finds an existing room, and joins it. */
  attach(existing: string, signal: AbortSignal): Promise<FoundRoom | RoomFault>;
  /** Finds a room by id or `#name`. With a person's address, only a room that they are in. */
  locate(room: string, person: string | undefined, signal: AbortSignal): Promise<FoundRoom | RoomFault>;
  setTopic(room: string, topic: string, signal: AbortSignal): Promise<{ kind: 'done' } | RoomFault>;
  invite(
    room: string,
    people: string[],
    signal: AbortSignal,
    /** Who is to manage the room, where the platform has such a role. */
    manager?: string,
  ): Promise<{ kind: 'invited'; people: string[]; problem?: string } | RoomFault>;
  archive(room: string, signal: AbortSignal): Promise<{ kind: 'done' } | RoomFault>;
}
