import type { GchatSettings } from '@onedoor/config';
import type { Platform } from '@onedoor/contracts';
import { createCourier } from './courier.ts';
import { Directory } from './directory.ts';
import { downloadFile } from './download.ts';
import { unless } from './faults.ts';
import { Google } from './google.ts';
import { endpointOf, tailOf } from './ids.ts';
import type { App } from './posting.ts';
import { createPresence } from './presence.ts';
import { readRoom } from './reading.ts';
import { createRooms } from './rooms.ts';
import type { Store } from './store.ts';
import { createSubscriptions } from './subscriptions.ts';

export function connectApp(settings: GchatSettings, store: Store, url: () => string): App {
  const google = new Google(settings);
  const { connection, topic } = settings;
  return {
    google,
    directory: new Directory(google, store),
    addresses: () => ({ url: url(), clicks: connection === 'pubsub' && topic ? topic : endpointOf(url()) }),
  };
}

export function createGchatPlatform(settings: GchatSettings, store: Store, url: () => string): Platform {
  const app = connectApp(settings, store, url);
  const { google, directory } = app;
  return {
    ...createCourier(app),
    rooms: createRooms(google, directory, store),
    presence: createPresence(google, directory),
    subscriptions: settings.topic ? createSubscriptions(google, settings.topic) : undefined,
    read: (query, signal) => readRoom(google, directory, query, signal),
    download: (file) => downloadFile(google, file),
    person: (id) => directory.person(`users/${tailOf(id)}`),
    async roomName(name) {
      const { spaces } = await google.chat();
      return (await spaces.get({ name }).catch(unless(403, 404)))?.data.displayName || undefined;
    },
  };
}
