import type { MessageQuery, Reading, ReadMessage } from '@onedoor/contracts';
import type { WebClient } from '@slack/web-api';
import { z } from 'zod';
import type { Directory } from './directory.ts';
import { codeOf } from './faults.ts';
import { Timestamp, timeMsOf } from './ids.ts';
import { MessageBody, namesOfBot, readBotMessage, readMessage, SPOKEN_SUBTYPES } from './message-content.ts';
import { pagesOf } from './paging.ts';

const PAGE_MESSAGES = 200;
const MAX_PAGES = 10;

const Stored = MessageBody.extend({
  ts: Timestamp,
  subtype: z.string().optional(),
  user: z.string().optional(),
  bot_id: z.string().nullish(),
  reply_count: z.number().default(0),
});

export function createReader(
  client: WebClient,
  directory: Directory,
): (query: MessageQuery, signal: AbortSignal) => Promise<Reading> {
  return async (query, signal) => {
    const { room } = query;
    const missing = new Error(`The bot is not in ${room}. Invite it there.`);
    const channel = await directory.idOf(room, signal);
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
  const oldest = sinceMs ? (sinceMs / 1000).toFixed(6) : undefined;
  const method = ts ? 'conversations.replies' : 'conversations.history';
  const range = { channel, ts, latest, oldest, limit: PAGE_MESSAGES };
  let [pages, hasMore] = [0, false];
  for await (const page of pagesOf<{ messages: unknown[] }>(client, method, range, signal)) {
    for (const message of page.messages?.flatMap(readStored) ?? []) found.set(message.messageId, message);
    hasMore = Boolean(page.response_metadata?.next_cursor);
    if (++pages === MAX_PAGES || (!ts && found.size >= limit)) break;
  }
  const all = [...found.values()].sort((a, b) => a.messageId.localeCompare(b.messageId, 'en', { numeric: true }));
  const parent = all.filter(({ messageId }) => messageId === ts);
  const latestOthers = all.filter(({ messageId }) => messageId !== ts).slice(Math.max(0, all.length - limit));
  return { messages: [...parent, ...latestOthers], complete: !hasMore && all.length <= limit };
}

function readStored(stored: unknown): ReadMessage[] {
  const message = Stored.safeParse(stored).data;
  if (!message || !SPOKEN_SUBTYPES.has(message.subtype)) return [];
  const { ts, user, bot_id: botId, reply_count: replies } = message;
  const person = botId || !user ? undefined : `@${user}`;
  return [
    {
      messageId: ts,
      sentAtMs: timeMsOf(ts),
      author: person ? { text: person, references: [person] } : { text: namesOfBot(message)[0] ?? 'A bot' },
      content: person ? readMessage(message) : readBotMessage(message),
      replies,
    },
  ];
}
