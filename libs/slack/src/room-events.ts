import type { RoomChange, RoomObservation } from '@onedoor/contracts';
import { z } from 'zod';
import { SLACK, SlackId, Timestamp, timeMsOf } from './ids.ts';

// Private channels have `group_` twins of these events.
const CHANGES: Record<string, 'archived' | 'unarchived' | 'deleted' | 'left'> = {
  archive: 'archived',
  unarchive: 'unarchived',
  deleted: 'deleted',
  left: 'left',
};

const RoomEvent = z.object({
  type: z.string(),
  event_ts: Timestamp.optional(),
  user: z.string().optional(),
  channel: z.union([SlackId, z.object({ id: SlackId, name: z.string().max(200) })]).optional(),
  old_channel_id: SlackId.optional(),
  new_channel_id: SlackId.optional(),
});

/** What an event says has happened to a room, if anything. */
export function observationOf(raw: unknown, botUserId: string | undefined, nowMs: number): RoomObservation | undefined {
  const event = RoomEvent.safeParse(raw).data;
  if (!event) return undefined;
  const { type, channel, old_channel_id: from, new_channel_id: to } = event;
  const happenedAtMs = event.event_ts ? timeMsOf(event.event_ts) : nowMs;
  const observe = (room: string, change: RoomChange): RoomObservation => ({
    type: 'room.observe',
    platform: SLACK,
    room,
    happenedAtMs,
    change,
  });
  const verb = /^(?:channel|group)_(\w+)$/.exec(type)?.[1] ?? '';

  if (verb === 'id_changed' && from && to) return observe(from, { kind: 'moved', to });
  if (typeof channel === 'object')
    return verb === 'rename' ? observe(channel.id, { kind: 'renamed', name: channel.name }) : undefined;
  const isAboutBot = botUserId !== undefined && event.user === botUserId;
  const kind =
    type === 'member_joined_channel' && isAboutBot ? 'joined' : Object.hasOwn(CHANGES, verb) && CHANGES[verb];
  return channel && kind ? observe(channel, { kind }) : undefined;
}
