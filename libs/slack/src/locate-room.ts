import type { FoundRoom, RoomFault } from '@onedoor/contracts';
import type { WebClient } from '@slack/web-api';
import { LRUCache } from 'lru-cache';
import type { Directory } from './directory.ts';
import { codeOf } from './faults.ts';
import { patiently } from './patiently.ts';

const PAGE_MEMBERS = 1000;
const NAME_LIFETIME_MS = 60_000;

/** Finds a room by id or `#name`. With a person, only a room that they are in. Throws when Slack cannot say. */
export function roomLocator(
  client: WebClient,
  directory: Directory,
): (room: string, person: string | undefined, signal: AbortSignal) => Promise<FoundRoom | RoomFault> {
  const ids = new LRUCache<string, string, AbortSignal>({
    max: 1000,
    ttl: NAME_LIFETIME_MS,
    fetchMethod: async (name, _stale, { context }) => (await directory.channelNamed(name.slice(1), context))?.id,
  });

  async function isMember(channel: string, person: string, signal: AbortSignal): Promise<boolean> {
    const user = (await directory.usersOf([person], signal)).get(person);
    if (!user) return false;
    let cursor: string | undefined;
    do {
      const query = { channel, cursor, limit: PAGE_MEMBERS };
      const page = await patiently(() => client.conversations.members(query), signal).catch((error) => {
        if (codeOf(error) !== 'channel_not_found') throw error;
      });
      if (page?.members?.includes(user)) return true;
      cursor = page?.response_metadata?.next_cursor;
    } while (cursor);
    return false;
  }

  return async (room, person, signal) => {
    const id = room.startsWith('#') ? await ids.fetch(room, { context: signal }) : room;
    if (id && (!person || (await isMember(id, person, signal)))) return { kind: 'found', room: id, name: room };
    // The same words whether or not it exists, since a private room's name is itself private.
    const cause = person
      ? `The bot sees no room ${room} that ${person} is in. Check its name, join it, and invite the bot if it is private.`
      : `The bot sees no room ${room}. Check its name, and invite the bot if it is private.`;
    return { kind: 'refused', cause };
  };
}
