import { commandsWorthStoring, type Presence } from '@onedoor/contracts';
import { commandsOf } from './commands.ts';
import type { Directory } from './directory.ts';
import { unless } from './faults.ts';
import type { Google } from './google.ts';
import { listMessages } from './history.ts';
import { listSpaces } from './spaces.ts';

const MAX_PAGES = 10;

export function createPresence(google: Google, directory: Directory): Presence {
  return {
    rooms: async (signal) =>
      (await listSpaces(google, signal)).map(({ name, displayName, spaceType, externalUserAllowed }) => ({
        room: name ?? '',
        name: displayName || (name ?? ''),
        kind: spaceType === 'DIRECT_MESSAGE' ? 'direct' : 'room',
        shared: externalUserAllowed === true,
      })),

    async missed({ room, kind }, _threads, sinceMs, signal) {
      if (kind !== 'room') return [];
      // A space that is gone or closed to us must not hold up the others.
      const listed = await listMessages(google, { room, sinceMs }, MAX_PAGES, signal).catch(unless(403, 404));
      const translations = [];
      for (const message of listed?.messages ?? [])
        translations.push(...(await commandsOf({ kind: 'overheard', message }, directory)));
      return commandsWorthStoring(translations);
    },
  };
}
