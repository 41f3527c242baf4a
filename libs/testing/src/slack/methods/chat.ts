import { type Channel, threadOf } from '../channel.ts';
import type { Message } from '../message.ts';
import { publishPost } from '../message-actions.ts';
import { hasScope } from '../scopes.ts';
import { messageOnWire } from '../wire-shapes.ts';
import type { Workspace } from '../workspace.ts';
import { requireMembership, requireUnarchived, visibleChannel } from './channel-access.ts';
import { type Args, flag, type Methods, Refusal, tier } from './method.ts';
import { type Content, piecesOf, readContent, readMetadata } from './post-content.ts';

export const chatMethods: Methods = {
  'chat.postMessage': {
    scope: 'chat:write',
    acceptsJson: true,
    limits: (name, args, switches) => [
      { key: `${name} ${args.channel}`, perMinute: 60, burst: switches.postBurst },
      { key: name, perMinute: switches.workspacePostsPerMinute },
    ],
    run(args, world) {
      const { workspace } = world;
      const { switches } = workspace;
      const channel = destination(workspace, args.channel);
      const draft = draftOf(workspace, channel, args);
      const metadata = args.metadata ? readMetadata(args.metadata, switches) : undefined;
      const messages = piecesOf(draft).map((text): Message => ({ ...draft, text, ts: workspace.nextTs() }));
      const pick = (end: 'first' | 'last'): Message => messages.at(end === 'first' ? 0 : -1) as Message;
      pick(switches.splitTextKeepsMetadataOn).metadata = metadata;
      for (const message of messages) publishPost(world, channel, message);
      const returned = pick(switches.splitTextReturns);
      return { channel: channel.id, ts: returned.ts, message: messageOnWire(workspace, channel, returned, true) };
    },
  },

  'chat.postEphemeral': {
    scope: 'chat:write',
    acceptsJson: true,
    limits: tier(4),
    run(args, { workspace }) {
      const { user = '' } = args;
      const channel = destination(workspace, args.channel);
      const draft = draftOf(workspace, channel, args);
      if (!channel.members.has(user)) throw new Refusal('user_not_in_channel');
      const ts = workspace.nextTs();
      workspace.ephemerals.push({ ...draft, ts, user });
      return { message_ts: ts };
    },
  },
};

export function destination(workspace: Workspace, id = ''): Channel {
  const channel = workspace.users.has(id) ? workspace.directChannel([id]) : visibleChannel(workspace, id);
  requireUnarchived(channel);
  if (!hasScope(workspace.switches, 'chat:write.public')) requireMembership(workspace, channel);
  return channel;
}

export function draftOf(
  { identity, switches }: Workspace,
  channel: Channel,
  args: Args,
  content: Content = readContent(args, switches),
): Omit<Message, 'ts'> {
  const { username, icon_emoji, icon_url }: Args = hasScope(switches, 'chat:write.customize') ? args : {};
  // A parent that is gone is no error: the post lands at the top level.
  const thread_ts = threadOf(channel, args.thread_ts);
  return {
    channel: channel.id,
    thread_ts,
    subtype: thread_ts && flag(args.reply_broadcast) ? 'thread_broadcast' : undefined,
    user: identity.botUserId,
    bot_id: identity.botId,
    username,
    icon_emoji,
    icon_url,
    unfurl_links: flag(args.unfurl_links),
    unfurl_media: flag(args.unfurl_media),
    mrkdwn: flag(args.mrkdwn),
    ...content,
  };
}
