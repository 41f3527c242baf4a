import type { Message } from './message.ts';
import { Timeline } from './timeline.ts';

export type ChannelKind = 'channel' | 'group' | 'im' | 'mpim';

export interface ChannelDetails {
  id: string;
  name: string;
  kind: ChannelKind;
  creator: string;
  createdSeconds: number;
  topic: string;
  archived: boolean;
  shared: boolean;
}

export interface Channel extends ChannelDetails {
  members: Set<string>;
  messages: Map<string, Message>;
  /** What history shows: top-level messages, and replies that were also sent to the channel. */
  topLevel: Timeline;
  /** Replies, by their parent's ts. */
  threads: Map<string, Timeline>;
}

export function isDirect({ kind }: Channel): boolean {
  return kind === 'im' || kind === 'mpim';
}

/** The ts of the thread that a reply to this message joins, if the message exists. */
export function threadOf(channel: Channel, ts: string | undefined): string | undefined {
  const message = ts === undefined ? undefined : channel.messages.get(ts);
  return message?.thread_ts ?? message?.ts;
}

export function repliesTo(channel: Channel, ts: string): Message[] {
  return channel.threads.get(ts)?.messages ?? [];
}

export function storeMessage(channel: Channel, message: Message): void {
  channel.messages.set(message.ts, message);
  if (message.thread_ts === undefined || message.subtype === 'thread_broadcast') channel.topLevel.add(message);
  if (message.thread_ts === undefined) return;
  const thread = channel.threads.get(message.thread_ts) ?? new Timeline();
  channel.threads.set(message.thread_ts, thread);
  thread.add(message);
}

export function removeMessage(channel: Channel, message: Message): void {
  channel.messages.delete(message.ts);
  channel.topLevel.remove(message);
  if (message.thread_ts !== undefined) channel.threads.get(message.thread_ts)?.remove(message);
}
