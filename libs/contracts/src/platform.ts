import type { MessageQuery, Reading } from './chat.ts';
import type { Courier } from './courier.ts';
import type { Presence } from './presence.ts';
import type { Rooms } from './rooms.ts';
import type { Subscriptions } from './subscriptions.ts';
import type { PlatformFile } from './values.ts';

export interface Person {
  name: string;
  /** Only an address that the platform has verified. */
  email?: string;
}

/** All that Onedoor needs from a chat platform. */
export interface Platform extends Courier {
  /** Undefined when the platform has no such person. Throws when it cannot say. */
  person(id: string): Promise<Person | undefined>;
  roomName(id: string): Promise<string | undefined>;
  download(file: PlatformFile): Promise<Uint8Array>;
  /** Absent where an app may not read what was said. Throws, with the fix, when it cannot. */
  read?(query: MessageQuery, signal: AbortSignal): Promise<Reading>;
  rooms: Rooms;
  presence?: Presence;
  /** Only where messages that mention nobody must be subscribed to, and the config allows it. */
  subscriptions?: Subscriptions;
}

/** Pass the `workspace` of the place that the work is for. */
export type Platforms = (name: string, workspace?: string) => Platform | undefined;
