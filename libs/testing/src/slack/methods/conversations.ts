import type { Channel, ChannelKind } from '../channel.ts';
import { addMember } from '../channel-actions.ts';
import { MANAGE_SCOPES, READ_SCOPES } from '../scopes.ts';
import { channelOnWire } from '../wire-shapes.ts';
import type { Workspace } from '../workspace.ts';
import { requireUnarchived, visibleChannel } from './channel-access.ts';
import { flag, type Method, type Methods, Refusal, requireScope, tier } from './method.ts';
import { pageOf } from './paging.ts';

const KIND_BY_TYPE = new Map<string, ChannelKind>([
  ['public_channel', 'channel'],
  ['private_channel', 'group'],
  ['im', 'im'],
  ['mpim', 'mpim'],
]);

export const conversationMethods: Methods = {
  'conversations.info': {
    limits: tier(3),
    run: (args, { workspace }) => ({
      channel: channelOnWire(workspace, visibleChannel(workspace, args.channel, READ_SCOPES)),
    }),
  },

  'conversations.list': { limits: tier(2), run: listOf((workspace, channel) => workspace.isVisible(channel)) },
  'users.conversations': { limits: tier(3), run: listOf((workspace, channel) => workspace.hasBot(channel)) },

  'conversations.members': {
    limits: tier(4),
    run(args, { workspace }) {
      const { page, cursor } = pageOf([...visibleChannel(workspace, args.channel, READ_SCOPES).members], args);
      return { members: page, ...cursor };
    },
  },

  'conversations.join': {
    scope: 'channels:join',
    acceptsJson: true,
    limits: tier(3),
    run(args, world) {
      const { workspace } = world;
      const channel = workspace.channels.get(args.channel ?? '');
      if (!channel) throw new Refusal('channel_not_found');
      if (channel.kind !== 'channel') throw new Refusal('method_not_supported_for_channel_type');
      requireUnarchived(channel);
      const wasMember = workspace.hasBot(channel);
      if (!wasMember) addMember(world, channel, workspace.identity.botUserId);
      return { channel: channelOnWire(workspace, channel), warning: wasMember ? 'already_in_channel' : undefined };
    },
  },

  'conversations.open': {
    acceptsJson: true,
    limits: tier(3),
    run(args, { workspace }) {
      if (args.channel) return { channel: channelOnWire(workspace, visibleChannel(workspace, args.channel)) };
      if (!args.users) throw new Refusal('users_list_not_supplied');
      const userIds = args.users.split(',');
      requireScope(workspace, MANAGE_SCOPES[userIds.length > 1 ? 'mpim' : 'im']);
      if (!userIds.every((id) => workspace.users.has(id))) throw new Refusal('user_not_found');
      return { channel: channelOnWire(workspace, workspace.directChannel(userIds)) };
    },
  },
};

function listOf(isListed: (workspace: Workspace, channel: Channel) => boolean): Method['run'] {
  return (args, { workspace }) => {
    const kinds = (args.types ?? 'public_channel').split(',').map((type) => {
      const kind = KIND_BY_TYPE.get(type.trim());
      if (!kind) throw new Refusal('invalid_types');
      requireScope(workspace, READ_SCOPES[kind]);
      return kind;
    });
    const visible = [...workspace.channels.values()].filter(
      (channel) => kinds.includes(channel.kind) && isListed(workspace, channel),
    );
    const { page, cursor } = pageOf(visible, args);
    // Slack filters after paging, so a page can be short, or empty, and still not be the last.
    const listed = page.filter((channel) => !(channel.archived && flag(args.exclude_archived)));
    return { channels: listed.map((channel) => channelOnWire(workspace, channel)), ...cursor };
  };
}
