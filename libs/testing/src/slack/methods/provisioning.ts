import { type Channel, isDirect } from '../channel.ts';
import { addMember, archiveChannel, renameChannel } from '../channel-actions.ts';
import { MANAGE_SCOPES } from '../scopes.ts';
import { channelOnWire } from '../wire-shapes.ts';
import type { Workspace } from '../workspace.ts';
import { requireMembership, requireUnarchived, visibleChannel } from './channel-access.ts';
import { type Args, flag, type Methods, Refusal, requireScope, tier } from './method.ts';

const MAX_NAME_LENGTH = 80;
const MAX_TOPIC_LENGTH = 250;
const MAX_INVITEES = 100;

export const provisioningMethods: Methods = {
  'conversations.create': {
    acceptsJson: true,
    limits: tier(2),
    run({ name = '', is_private }, world) {
      const { workspace } = world;
      const { botUserId } = workspace.identity;
      const kind = flag(is_private) ? 'group' : 'channel';
      requireScope(workspace, MANAGE_SCOPES[kind]);
      if (workspace.switches.channelCreationRestricted) throw new Refusal('restricted_action');
      checkName(workspace, name);
      const channel = workspace.addChannel({ id: workspace.nextId('C'), name, kind, creator: botUserId });
      addMember(world, channel, botUserId);
      return { channel: channelOnWire(workspace, channel) };
    },
  },

  'conversations.rename': {
    acceptsJson: true,
    limits: tier(2),
    run(args, world) {
      const { name = '' } = args;
      const channel = managedChannel(world.workspace, args);
      if (name !== channel.name) checkName(world.workspace, name);
      renameChannel(world, channel, name);
      return { channel: channelOnWire(world.workspace, channel) };
    },
  },

  'conversations.setTopic': {
    acceptsJson: true,
    limits: tier(2),
    run(args, { workspace }) {
      const { topic = '' } = args;
      const channel = managedChannel(workspace, args);
      if (topic.length > MAX_TOPIC_LENGTH) throw new Refusal('too_long');
      channel.topic = topic;
      return { channel: channelOnWire(workspace, channel) };
    },
  },

  'conversations.archive': {
    acceptsJson: true,
    limits: tier(2),
    run(args, world) {
      const { workspace } = world;
      if (visibleChannel(workspace, args.channel, MANAGE_SCOPES).archived) throw new Refusal('already_archived');
      archiveChannel(world, managedChannel(workspace, args), workspace.identity.botUserId);
      return {};
    },
  },

  'conversations.invite': {
    acceptsJson: true,
    limits: tier(3),
    run(args, world) {
      const { workspace } = world;
      const channel = managedChannel(workspace, args);
      if (!args.users) throw new Refusal('no_user');
      const results = [...new Set(args.users.split(','))].map((user) => ({
        user,
        ok: false,
        error: inviteError(workspace, channel, user),
      }));
      if (results.length > MAX_INVITEES) throw new Refusal('too_many_users');
      const errors = results.filter(({ error }) => error !== undefined);
      const invited = results.filter(({ error }) => error === undefined);
      if (errors[0]?.error && (!flag(args.force) || invited.length === 0))
        throw new Refusal(errors[0].error, { errors });
      for (const { user } of invited) addMember(world, channel, user, workspace.identity.botUserId);
      return { channel: channelOnWire(workspace, channel), errors: errors.length > 0 ? errors : undefined };
    },
  },
};

function managedChannel(workspace: Workspace, args: Args): Channel {
  const channel = visibleChannel(workspace, args.channel, MANAGE_SCOPES);
  if (isDirect(channel)) throw new Refusal('method_not_supported_for_channel_type');
  requireUnarchived(channel);
  requireMembership(workspace, channel);
  return channel;
}

function checkName({ channels, users, switches }: Workspace, name: string): void {
  const allowed = switches.nonAsciiChannelNames ? /^[\p{Ll}\p{Lo}\d_-]+$/u : /^[a-z\d_-]+$/;
  if (name === '') throw new Refusal('invalid_name_required');
  if (name.length > MAX_NAME_LENGTH) throw new Refusal('invalid_name_maxlength');
  if (/^\p{P}+$/u.test(name)) throw new Refusal('invalid_name_punctuation');
  if (!allowed.test(name)) throw new Refusal('invalid_name_specials');
  // Archived channels, hidden channels and people all hold their names.
  const holders = [...channels.values(), ...users.values()];
  if (holders.some((holder) => holder.name === name)) throw new Refusal('name_taken');
}

function inviteError(workspace: Workspace, channel: Channel, userId: string): string | undefined {
  if (userId === workspace.identity.botUserId) return 'cant_invite_self';
  if (!workspace.users.has(userId)) return 'user_not_found';
  if (channel.members.has(userId)) return 'already_in_channel';
  if (workspace.teamOf(userId) !== workspace.identity.teamId && !channel.shared) return 'cant_invite';
  return undefined;
}
