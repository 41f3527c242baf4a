import { randomUUID } from 'node:crypto';
import { type Channel, removeMessage, repliesTo, storeMessage, threadOf } from './channel.ts';
import { NOTHING_SENT, type Sending } from './events-api.ts';
import type { Message } from './message.ts';
import { fileStubOnWire, messageOnWire, type Wire } from './wire-shapes.ts';
import type { Upload, Workspace } from './workspace.ts';
import type { World } from './world.ts';

export type Saying = ({ user: string; botId?: string } | { user?: string; botId: string }) & {
  channel: string;
  /** As Slack delivers it, with mentions written `<@U1>`. */
  text: string;
  threadTs?: string;
  files?: Upload[];
  /** Holds a mention's second event until the first has been tried. Without it the two race. */
  order?: 'message-first' | 'mention-first';
};

export interface Said extends Sending {
  ts: string;
}

export function say({ workspace, events }: World, saying: Saying): Said {
  const { user, botId, text, threadTs, files, order } = saying;
  const channel = workspace.channel(saying.channel);
  if (threadTs !== undefined) existingMessage(channel, threadTs);
  if (user !== undefined) workspace.meet(channel, user);
  const message: Message = {
    channel: channel.id,
    ts: workspace.nextTs(),
    thread_ts: threadOf(channel, threadTs),
    subtype: user === undefined ? 'bot_message' : files && 'file_share',
    text,
    user,
    bot_id: botId,
    client_msg_id: botId === undefined ? randomUUID() : undefined,
    fileIds: files?.map((file) => storeFile(workspace, file, user)),
  };
  storeMessage(channel, message);
  if (!workspace.hasBot(channel)) return { ts: message.ts, ...NOTHING_SENT };

  const event = messageEvent(workspace, channel, message);
  const copies = [event];
  if (sendsAppMention(workspace, channel, text)) {
    const subtype = message.subtype === 'bot_message' ? message.subtype : undefined;
    copies.push({ ...event, type: 'app_mention', subtype, channel_type: undefined });
  }
  if (order === 'mention-first') copies.reverse();
  return { ts: message.ts, ...events.send(channel, copies, order ? 'in-turn' : 'together') };
}

export function publishPost({ workspace, events, echoes }: World, channel: Channel, message: Message): void {
  storeMessage(channel, message);
  for (const listener of workspace.postListeners) listener(message);
  if (echoes && workspace.hasBot(channel)) events.send(channel, [messageEvent(workspace, channel, message)]);
}

/** A parent with replies leaves a tombstone, and its thread lives on. */
export function deleteMessage({ workspace, events }: World, channelId: string, ts: string): Sending {
  const channel = workspace.channel(channelId);
  const message = existingMessage(channel, ts);
  const previous = messageOnWire(workspace, channel, message, false);
  removeMessage(channel, message);
  let change: Wire = { subtype: 'message_deleted', deleted_ts: ts };
  if (repliesTo(channel, ts).length > 0) {
    const tombstone = {
      channel: channelId,
      ts,
      subtype: 'tombstone',
      user: 'USLACKBOT',
      text: 'This message was deleted.',
    };
    storeMessage(channel, tombstone);
    change = { subtype: 'message_changed', message: messageOnWire(workspace, channel, tombstone, false) };
  }
  if (!workspace.hasBot(channel)) return NOTHING_SENT;
  const where = { channel: channelId, channel_type: channel.kind, ts: workspace.nextTs() };
  return events.send(channel, [{ type: 'message', hidden: true, ...change, previous_message: previous, ...where }]);
}

function existingMessage(channel: Channel, ts: string): Message {
  const message = channel.messages.get(ts);
  if (!message) throw new Error(`The Slack simulator has no message ${ts} in ${channel.id}.`);
  return message;
}

function storeFile(workspace: Workspace, upload: Upload, user: string | undefined): string {
  const id = workspace.nextId('F');
  workspace.files.set(id, { ...upload, id, user });
  return id;
}

function sendsAppMention({ identity, switches }: Workspace, { kind }: Channel, text: string): boolean {
  if (kind === 'im' || (kind === 'mpim' && !switches.groupDmsSendAppMention)) return false;
  return text.includes(`<@${identity.botUserId}>`) || text.includes(`<@${identity.botUserId}|`);
}

function messageEvent(workspace: Workspace, channel: Channel, message: Message): Wire {
  const { eventsCarryMetadataPayload, fileStubsInSharedChannels } = workspace.switches;
  const event = messageOnWire(workspace, channel, message, eventsCarryMetadataPayload);
  if (channel.shared && fileStubsInSharedChannels) event.files = message.fileIds?.map(fileStubOnWire);
  return { ...event, channel: channel.id, channel_type: channel.kind };
}
