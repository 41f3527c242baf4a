import type { Channel } from './channel.ts';
import { NOTHING_SENT, type Sending } from './events-api.ts';
import type { Wire } from './wire-shapes.ts';
import type { World } from './world.ts';

export function addMember(world: World, channel: Channel, user: string, inviter?: string): Sending {
  const { workspace, events } = world;
  channel.members.add(user);
  if (!workspace.hasBot(channel)) return NOTHING_SENT;
  const where = { channel: channel.id, channel_type: channel.kind === 'channel' ? 'C' : 'G' };
  return events.send(channel, [
    { type: 'member_joined_channel', user, team: workspace.teamOf(user), inviter, ...where },
  ]);
}

export function renameChannel(world: World, channel: Channel, name: string): Sending {
  channel.name = name;
  const renamed = { id: channel.id, name, created: channel.createdSeconds };
  return announce(world, channel, { type: eventType(channel, 'rename'), channel: renamed });
}

/** Archiving also removes the bot, which is why it cannot undo this. */
export function archiveChannel(world: World, channel: Channel, user: string): Sending {
  channel.archived = true;
  const sending = announce(world, channel, { type: eventType(channel, 'archive'), channel: channel.id, user });
  channel.members.delete(world.workspace.identity.botUserId);
  return sending;
}

export function deleteChannel(world: World, channel: Channel): Sending {
  world.workspace.channels.delete(channel.id);
  return announce(world, channel, { type: eventType(channel, 'deleted'), channel: channel.id });
}

export function changeChannelId(world: World, channel: Channel, newId: string): Sending {
  const event = { type: 'channel_id_changed', old_channel_id: channel.id, new_channel_id: newId };
  world.workspace.channels.delete(channel.id);
  world.workspace.channels.set(newId, channel);
  channel.id = newId;
  for (const message of channel.messages.values()) message.channel = newId;
  return announce(world, channel, event);
}

function eventType({ kind }: Channel, change: string): string {
  return `${kind === 'channel' ? 'channel' : 'group'}_${change}`;
}

function announce({ workspace, events }: World, channel: Channel, event: Wire): Sending {
  return workspace.isVisible(channel) ? events.send(channel, [event]) : NOTHING_SENT;
}
