import { setTimeout as sleep } from 'node:timers/promises';
import { commandsWorthStoring, type ListedRoom, type Presence } from '@onedoor/contracts';
import type { AuthTestResponse, WebClient } from '@slack/web-api';
import type { Channel } from './directory.ts';
import { codeOf, faultOf } from './faults.ts';
import { pagesOf } from './paging.ts';
import { patiently } from './patiently.ts';
import { translateEvent } from './translate.ts';

const PAGE_SIZE = 200;
const MAX_PAGES_PER_READ = 25;
/** Replies and runs read history too, so a long catch-up leaves them part of Slack's 50 calls a minute. */
const UNPACED_READS = 25;
const READ_INTERVAL_MS = 2000;
const CHANNEL_TYPES = { room: 'channel', direct: 'im', 'group-direct': 'mpim' };

interface Seen {
  ts: string;
  bot_id?: string;
  latest_reply?: string;
}

export function createPresence(client: WebClient, whoWeAre: () => Promise<AuthTestResponse>): Presence {
  let reads = 0;

  async function read(
    method: string,
    query: object,
    signal: AbortSignal,
    isEnough: (last: Seen) => boolean = () => false,
  ): Promise<Seen[]> {
    const pages: Seen[][] = [];
    try {
      if (++reads > UNPACED_READS) await sleep(READ_INTERVAL_MS, undefined, { signal });
      const range = { ...query, limit: PAGE_SIZE };
      for await (const { messages = [] } of pagesOf<{ messages: Seen[] }>(client, method, range, signal)) {
        const last = messages.at(-1);
        if (pages.push(messages) === MAX_PAGES_PER_READ || (last && isEnough(last))) break;
      }
    } catch (error) {
      // A room or thread that is gone or closed to us must not hold up the others.
      if (faultOf(error).kind !== 'refused' && codeOf(error) !== 'missing_scope') throw error;
    }
    return pages.flat();
  }

  return {
    async rooms(signal) {
      reads = 0;
      const rooms: ListedRoom[] = [];
      for (const types of ['public_channel,private_channel', 'im,mpim']) {
        try {
          const query = { types, exclude_archived: true, limit: PAGE_SIZE };
          for await (const { channels = [] } of pagesOf<{ channels: Channel[] }>(
            client,
            'users.conversations',
            query,
            signal,
          ))
            rooms.push(...channels.map(listedRoomOf));
        } catch (error) {
          if (types !== 'im,mpim' || codeOf(error) !== 'missing_scope') throw error;
        }
      }
      return rooms;
    },

    async missed({ room: channel, kind, shared }, known, sinceMs, signal) {
      const isMissed = (ts: string | undefined): boolean => Number(ts) * 1000 > sinceMs;
      // History omits replies, but a parent tells of its latest one. So this reads at least a page, however old.
      const top = await read('conversations.history', { channel }, signal, ({ ts }) => !isMissed(ts));
      const seen = new Set(top.map(({ ts }) => ts));
      const threads = [
        ...top.filter(({ latest_reply: latest }) => isMissed(latest)).map(({ ts }) => ts),
        ...known.filter((ts) => !seen.has(ts)),
      ];
      const messages = new Map(top.map((message) => [message.ts, message]));
      const oldest = (sinceMs / 1000).toFixed(6);
      for (const ts of threads) {
        for (const reply of await read('conversations.replies', { channel, ts, oldest }, signal))
          messages.set(reply.ts, reply);
      }

      const bot = await patiently(whoWeAre, signal);
      const authorizations = [
        { team_id: bot.team_id, enterprise_id: bot.enterprise_id, user_id: bot.user_id, is_bot: true },
      ];
      const missed = [...messages.values()]
        .filter(({ ts, bot_id: botId }) => isMissed(ts) && !(botId && botId === bot.bot_id))
        .sort((a, b) => Number(a.ts) - Number(b.ts))
        .map((message) => ({ ...message, type: 'message', channel, channel_type: CHANNEL_TYPES[kind] }));
      return commandsWorthStoring(
        missed.map((event) => translateEvent({ event, authorizations, is_ext_shared_channel: shared }, Date.now())),
      );
    },
  };
}

function listedRoomOf({
  id = '',
  name,
  is_im: isDirect,
  is_mpim: isGroup,
  is_ext_shared: shared,
}: Channel): ListedRoom {
  return { room: id, name, kind: isDirect ? 'direct' : isGroup ? 'group-direct' : 'room', shared: shared ?? false };
}
