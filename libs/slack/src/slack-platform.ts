import type { Platform } from '@onedoor/contracts';
import type { AuthTestResponse } from '@slack/web-api';
import { createClient, type SlackSettings } from './client.ts';
import { createCourier } from './courier.ts';
import { Directory } from './directory.ts';
import { downloadFile } from './download.ts';
import { codeOf } from './faults.ts';
import { createPresence } from './presence.ts';
import { createReader } from './reading.ts';
import { createRooms } from './rooms.ts';

/** A turn waits for these, and can do without them. */
const LOOKUP_TIMEOUT_MS = 3000;
const NOT_THERE = new Set(['user_not_found', 'user_not_visible', 'channel_not_found', 'missing_scope']);

export function createSlackPlatform(settings: SlackSettings): Platform {
  const client = createClient(settings);
  const lookups = createClient(settings, LOOKUP_TIMEOUT_MS);
  const directory = new Directory(client);
  let bot: AuthTestResponse | undefined;
  const whoWeAre = async (): Promise<AuthTestResponse> => (bot ??= await client.auth.test());

  return {
    ...createCourier({ client, identity: whoWeAre }),
    rooms: createRooms(client, directory, async () => (await whoWeAre()).user_id),
    read: createReader(client, directory),
    presence: createPresence(client, whoWeAre),
    download: (file) => downloadFile(client, settings, file),
    async person(id) {
      const user = (await lookups.users.info({ user: id }).catch(unlessNotThere))?.user;
      if (!user) return undefined;
      const name = user.profile?.display_name || user.profile?.real_name || user.real_name || user.name || id;
      return { name, email: user.is_email_confirmed === false ? undefined : user.profile?.email };
    },
    roomName: async (id) => (await lookups.conversations.info({ channel: id }).catch(unlessNotThere))?.channel?.name,
  };
}

function unlessNotThere(error: unknown): undefined {
  if (!NOT_THERE.has(codeOf(error) ?? '')) throw error;
}
