import type { FoundRoom, RoomFault } from '@onedoor/contracts';
import type { WebClient } from '@slack/web-api';
import type { Directory } from './directory.ts';
import { codeOf } from './faults.ts';
import { pagesOf } from './paging.ts';

const PAGE_MEMBERS = 1000;

/** Finds a room by id or `#name`. With a person, only a room that they are in. Throws when Slack cannot say. */
export function roomLocator(
  client: WebClient,
  directory: Directory,
): (room: string, person: string | undefined, signal: AbortSignal) => Promise<FoundRoom | RoomFault> {
  async function isMember(channel: string, person: string, signal: AbortSignal): Promise<boolean> {
    const user = (await directory.usersOf([person], signal)).get(person);
    if (!user) return false;
    try {
      const query = { channel, limit: PAGE_MEMBERS };
      for await (const { members } of pagesOf<{ members: string[] }>(client, 'conversations.members', query, signal))
        if (members?.includes(user)) return true;
    } catch (error) {
      if (codeOf(error) !== 'channel_not_found') throw error;
    }
    return false;
  }

  return async (room, person, signal) => {
    const id = await directory.idOf(room, signal);
    if (id && (!person || (await isMember(id, person, signal)))) return { kind: 'found', room: id, name: room };
    // The same words whether or not it exists, since a private room's name is itself private.
    const cause = person
      ? `The bot sees no room ${room} that ${person} is in. Check its name, join it, and invite the bot if it is private.`
      : `The bot sees no room ${room}. Check its name, and invite the bot if it is private.`;
    return { kind: 'refused', cause };
  };
}
