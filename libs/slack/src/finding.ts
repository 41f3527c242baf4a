import { type Destination, PERSON_ROOM_PREFIX, type Post, type PostResult } from '@onedoor/contracts';
import type { WebClient } from '@slack/web-api';
import { codeOf, faultOfRead } from './faults.ts';

/** Slack's timestamps are not strictly causal, and its clock is not ours. */
const SEARCH_MARGIN_SECONDS = 300;
const PAGE_MESSAGES = 200;

export interface SeenMessage {
  ts?: string;
  bot_id?: string;
  files?: unknown[];
  metadata?: { event_type?: string; event_payload?: { id?: unknown } };
}

export interface Bot {
  client: WebClient;
  identity(): Promise<{ bot_id?: string; team_id?: string }>;
}

/** Slack has no idempotency key, so a post in doubt is looked for by the id in its metadata, or by `isAlsoIt`. */
export async function findPost(
  { client, identity }: Bot,
  { id, to }: Post,
  sinceMs: number,
  isAlsoIt: (message: SeenMessage) => boolean = () => false,
): Promise<PostResult> {
  // A private notice cannot be read back. Twice is better than never.
  if (to.onlyFor) return { kind: 'not-sent', cause: 'A private message cannot be looked for.' };
  try {
    const [channel, { bot_id: ours }] = [await channelOf(client, to), await identity()];
    const oldest = Math.max(
      0,
      Math.floor(Math.min(sinceMs / 1000, Number(to.after ?? Infinity))) - SEARCH_MARGIN_SECONDS,
    );
    const isIt = (message: SeenMessage): boolean =>
      (!ours || message.bot_id === ours) &&
      (message.metadata?.event_payload?.id === id || (Boolean(ours) && isAlsoIt(message)));
    const search = async (method: string, ts?: string): Promise<SeenMessage | undefined> => {
      const query = { channel, ts, oldest: String(oldest), include_all_metadata: true, limit: PAGE_MESSAGES };
      for await (const page of client.paginate(method, query)) {
        const found = (page as { messages?: SeenMessage[] }).messages?.find(isIt);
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
    return faultOfRead(error);
  }
}

export async function channelOf(client: WebClient, { room }: Destination): Promise<string> {
  if (!room.startsWith(PERSON_ROOM_PREFIX)) return room;
  const { user } = await client.users.lookupByEmail({ email: room.slice(PERSON_ROOM_PREFIX.length) });
  const { channel } = await client.conversations.open({ users: user?.id ?? '' });
  return channel?.id ?? '';
}
