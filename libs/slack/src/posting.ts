import { type Destination, PERSON_ROOM_PREFIX, type Post, type PostResult } from '@onedoor/contracts';
import type { WebClient } from '@slack/web-api';
import { authorOf, contentOf, metadataOf } from './content.ts';
import { codeOf, faultOf } from './faults.ts';

/** Slack's timestamps are not strictly causal, and its clock is not ours. */
const SEARCH_MARGIN_SECONDS = 300;
const PAGE_MESSAGES = 200;

interface SeenMessage {
  ts?: string;
  bot_id?: string;
  metadata?: { event_type?: string; event_payload?: { id?: unknown } };
}

export async function sendPost(client: WebClient, post: Post, startByMs: number): Promise<PostResult> {
  const { to } = post;
  let channel = to.room;
  try {
    channel = await channelOf(client, to);
    if (Date.now() > startByMs) return { kind: 'not-sent', cause: 'Its deadline passed before it could start.' };
    const message = { channel, ...contentOf(post), ...authorOf(post.author) };
    if (to.onlyFor) {
      // Slack hides a private message in a thread that has no replies yet.
      const thread = to.thread === to.after ? undefined : to.thread;
      const sent = await client.apiCall('chat.postEphemeral', { ...message, user: to.onlyFor, thread_ts: thread });
      return { kind: 'sent', messageId: String((sent as { message_ts?: string }).message_ts ?? '') };
    }
    const sent = await client.apiCall('chat.postMessage', {
      ...message,
      thread_ts: to.thread,
      unfurl_links: false,
      unfurl_media: false,
      metadata: metadataOf(post.id),
    });
    return { kind: 'sent', messageId: String((sent as { ts?: string }).ts ?? ''), room: channel };
  } catch (error) {
    const joined =
      codeOf(error) === 'not_in_channel' && (await client.conversations.join({ channel }).catch(() => undefined));
    return joined && !joined.warning
      ? { kind: 'not-sent', cause: 'The bot had to join the room first.' }
      : faultOf(error);
  }
}

export async function replacePost(client: WebClient, post: Post, ts: string): Promise<PostResult> {
  try {
    const channel = await channelOf(client, post.to);
    await client.apiCall('chat.update', { channel, ts, ...contentOf(post), metadata: metadataOf(post.id) });
    return { kind: 'sent', messageId: ts, room: channel };
  } catch (error) {
    return faultOf(error);
  }
}

/** Slack has no idempotency key, so a post in doubt is looked for by the id in its metadata. */
export async function findPost(
  client: WebClient,
  botId: () => Promise<string | undefined>,
  post: Post,
  sinceMs: number,
): Promise<PostResult> {
  const { to } = post;
  // A private notice cannot be read back. Twice is better than never.
  if (to.onlyFor) return { kind: 'not-sent', cause: 'A private message cannot be looked for.' };
  try {
    const [channel, ours] = [await channelOf(client, to), await botId()];
    const oldest = Math.max(
      0,
      Math.floor(Math.min(sinceMs / 1000, Number(to.after ?? Infinity))) - SEARCH_MARGIN_SECONDS,
    );
    const search = async (method: string, ts?: string): Promise<SeenMessage | undefined> => {
      const query = { channel, ts, oldest: String(oldest), include_all_metadata: true, limit: PAGE_MESSAGES };
      for await (const page of client.paginate(method, query)) {
        const found = (page as { messages?: SeenMessage[] }).messages?.find(
          ({ bot_id: author, metadata }) => metadata?.event_payload?.id === post.id && (!ours || author === ours),
        );
        if (found) return found;
      }
      return undefined;
    };
    const found = await (to.thread
      ? search('conversations.replies', to.thread)
      : search('conversations.history')
    ).catch((error) => {
      // A reply to a deleted parent lands in the channel.
      if (codeOf(error) === 'thread_not_found') return search('conversations.history');
      throw error;
    });
    return found
      ? { kind: 'sent', messageId: found.ts ?? '', room: channel }
      : { kind: 'not-sent', cause: 'It is not in the thread.' };
  } catch (error) {
    // A read that failed says nothing about the post.
    const fault = faultOf(error);
    return fault.kind === 'rate-limited' || fault.kind === 'refused' ? fault : { kind: 'unknown', cause: fault.cause };
  }
}

async function channelOf(client: WebClient, { room }: Destination): Promise<string> {
  if (!room.startsWith(PERSON_ROOM_PREFIX)) return room;
  const { user } = await client.users.lookupByEmail({ email: room.slice(PERSON_ROOM_PREFIX.length) });
  const { channel } = await client.conversations.open({ users: user?.id ?? '' });
  return channel?.id ?? '';
}
