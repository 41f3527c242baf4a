import type { MessageQuery, Reading, ReadMessage } from '@onedoor/contracts';
import type { WebClient } from '@slack/web-api';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { Directory } from './directory.ts';
import { codeOf } from './faults.ts';
import { Timestamp } from './ids.ts';
import { MessageBody, namesOfBot, readBotMessage, readMessage } from './message-content.ts';
import { patiently } from './patiently.ts';

const PAGE_MESSAGES = 200;
const MAX_PAGES = 10;
const ROOM_ID_LIFETIME_MS = 60_000;
const SPOKEN_SUBTYPES = new Set([undefined, 'thread_broadcast', 'file_share', 'me_message', 'bot_message']);

const Stored = MessageBody.extend({
  ts: Timestamp,
  subtype: z.string().optional(),
  user: z.string().optional(),
  bot_id: z.string().nullish(),
  reply_count: z.number().default(0),
});

export function createReader(client: WebClient): (query: MessageQuery, signal: AbortSignal) => Promise<Reading> {
  const directory = new Directory(client);
  const roomIds = new LRUCache<string, string, AbortSignal>({
    max: 1000,
    ttl: ROOM_ID_LIFETIME_MS,
    fetchMethod: async (name, _stale, { context }) => (await directory.channelNamed(name.slice(1), context))?.id,
  });
  return async (query, signal) => {
    const { room } = query;
    const missing = new Error(`The bot is not in ${room}. Invite it there.`);
    const channel = room.startsWith('#') ? await roomIds.fetch(room, { context: signal }) : room;
    if (!channel) throw missing;
    return readPages(client, { ...query, room: channel }, signal).catch((error) => {
      throw codeOf(error) === 'not_in_channel' || codeOf(error) === 'channel_not_found' ? missing : error;
    });
  };
}

/** A room is paged from its newest message, and a thread from its oldest, with its parent on every page. */
async function readPages(client: WebClient, query: MessageQuery, signal: AbortSignal): Promise<Reading> {
  const { room: channel, thread: ts, before: latest, sinceMs, limit } = query;
  const found = new Map<string, ReadMessage>();
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const page = {
      channel,
      latest,
      cursor,
      oldest: sinceMs ? (sinceMs / 1000).toFixed(6) : undefined,
      limit: PAGE_MESSAGES,
    };
    const { messages = [], response_metadata: paging } = await patiently<{
      messages?: unknown[];
      response_metadata?: { next_cursor?: string };
    }>(() => (ts ? client.conversations.replies({ ...page, ts }) : client.conversations.history(page)), signal);
    for (const message of messages.flatMap(readStored)) found.set(message.messageId, message);
    cursor = paging?.next_cursor;
    if (!cursor || (!ts && found.size >= limit)) break;
  }
  const all = [...found.values()].sort((a, b) => a.messageId.localeCompare(b.messageId, 'en', { numeric: true }));
  const parent = all.filter(({ messageId }) => messageId === ts);
  return {
    messages: [...parent, ...all.filter(({ messageId }) => messageId !== ts).slice(parent.length - limit)],
    complete: !cursor && all.length <= limit,
  };
}

function readStored(stored: unknown): ReadMessage[] {
  const message = Stored.safeParse(stored).data;
  if (!message || !SPOKEN_SUBTYPES.has(message.subtype)) return [];
  const { ts, user, bot_id: botId, reply_count: replies } = message;
  const person = botId || !user ? undefined : `@${user}`;
  return [
    {
      messageId: ts,
      sentAtMs: Math.floor(Number(ts) * 1000),
      author: person ? { text: person, references: [person] } : { text: namesOfBot(message)[0] ?? 'A bot' },
      content: person ? readMessage(message) : readBotMessage(message),
      replies,
    },
  ];
}
