import { type Channel, isDirect, repliesTo } from './channel.ts';
import type { Message } from './message.ts';
import { hasScope } from './scopes.ts';
import { BOT_NAME, type StoredFile, type User, type Workspace } from './workspace.ts';

/** An object as Slack sends it. Fields that are undefined vanish when it is serialised. */
export type Wire = Record<string, unknown>;

export function messageOnWire(workspace: Workspace, channel: Channel, message: Message, withPayload: boolean): Wire {
  const { identity, switches } = workspace;
  const { metadata, thread_ts, icon_emoji, icon_url } = message;
  const isOwn = message.format !== undefined;
  const hidesUser = isOwn && switches.customNameHidesUser && Boolean(message.username ?? icon_emoji ?? icon_url);
  const replies = repliesTo(channel, message.ts);
  const team = workspace.teamOf(message.user);
  return {
    type: 'message',
    subtype: message.subtype ?? (hidesUser ? 'bot_message' : undefined),
    ts: message.ts,
    user: hidesUser ? undefined : message.user,
    team,
    user_team: channel.shared ? team : undefined,
    client_msg_id: message.client_msg_id,
    bot_id: message.bot_id,
    app_id: isOwn ? identity.appId : undefined,
    bot_profile: isOwn && !hidesUser ? { id: identity.botId, app_id: identity.appId, name: BOT_NAME } : undefined,
    username: message.username,
    icons: icon_emoji ? { emoji: icon_emoji } : icon_url && { image_48: icon_url },
    // Slack rewrites what a bot posts, so a client that recognises its posts by their text must fail here too.
    text: isOwn ? message.text.replace(/(?<!<)https?:\/\/[^\s<>()]+/g, '<$&>') : message.text,
    streaming_state: switches.readsShowStreamingState ? message.streaming_state : undefined,
    blocks: message.blocks,
    attachments: message.attachments,
    files: message.fileIds?.map((id) => fileOnWire(workspace, workspace.files.get(id) as StoredFile)),
    metadata: metadata && (withPayload ? metadata : { event_type: metadata.event_type }),
    thread_ts: replies.length > 0 ? message.ts : thread_ts,
    parent_user_id: thread_ts && channel.messages.get(thread_ts)?.user,
    reply_count: replies.length || undefined,
    latest_reply: replies.at(-1)?.ts,
  };
}

export function fileOnWire(
  { origin, identity }: Workspace,
  { id, name, mimetype, bytes, user, sharedIn }: StoredFile,
): Wire {
  const folder = `${origin}/files-pri/${identity.teamId}-${id}`;
  return {
    id,
    name,
    title: name,
    mimetype,
    size: bytes.length,
    user,
    shares: sharedIn ? { public: { [sharedIn]: [{}] } } : {},
    mode: 'hosted',
    file_access: 'visible',
    is_external: false,
    url_private: `${folder}/${encodeURIComponent(name)}`,
    url_private_download: `${folder}/download/${encodeURIComponent(name)}`,
  };
}

export function fileStubOnWire(id: string): Wire {
  return { id, mode: 'file_access', file_access: 'check_file_info', created: 0, timestamp: 0, user: '' };
}

export function channelOnWire(workspace: Workspace, channel: Channel): Wire {
  const { id, kind, name } = channel;
  const common = { id, created: channel.createdSeconds, is_archived: channel.archived, is_im: kind === 'im' };
  if (kind === 'im') {
    return { ...common, user: [...channel.members].find((member) => member !== workspace.identity.botUserId) };
  }
  return {
    ...common,
    name,
    name_normalized: name,
    creator: channel.creator,
    is_channel: !isDirect(channel),
    is_mpim: kind === 'mpim',
    is_private: kind !== 'channel',
    is_member: workspace.hasBot(channel),
    is_shared: channel.shared,
    is_ext_shared: channel.shared,
    topic: { value: channel.topic },
  };
}

export function userOnWire(workspace: Workspace, { id, name, email }: User): Wire {
  const { identity, switches } = workspace;
  const teamId = workspace.teamOf(id);
  const showsEmail = teamId === identity.teamId && hasScope(switches, 'users:read.email');
  return {
    id,
    team_id: teamId,
    name,
    real_name: name,
    deleted: false,
    is_bot: id === identity.botUserId,
    profile: { real_name: name, display_name: name, team: teamId, email: showsEmail ? email : undefined },
  };
}
