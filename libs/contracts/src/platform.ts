import type { MessageQuery, Reading } from './chat.ts';
import type { Command, Outcome } from './command.ts';
import type { CoordinatorCommand } from './coordinator-commands.ts';
import type { Courier } from './courier.ts';
import type { Presence } from './presence.ts';
import type { ProvisionerCommand, Rooms } from './rooms.ts';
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

/** What an ingress makes of something that a platform sent. */
export type Translation =
  | { to: 'coordinator'; command: Command<CoordinatorCommand> }
  | { to: 'channel-provisioner'; command: Command<ProvisionerCommand> };

/** Records why there is nothing to act on. */
export function ignored(key: string | undefined, reason: string): Translation {
  return { to: 'coordinator', command: { key, body: { type: 'input.ignore', reason: reason.slice(0, 200) } } };
}

/** Of what a catch-up has read, only what there is to act on is stored. */
export function commandsWorthStoring(translations: Translation[]): Command<CoordinatorCommand>[] {
  return translations.flatMap(({ to, command }) =>
    to === 'coordinator' && command.body.type !== 'input.ignore' ? [command] : [],
  );
}

/** The answer to a slash command, whose outcome may not have come in time. */
export function answerToEnquiry(outcome: Outcome<{ text: string }> | undefined): string {
  if (!outcome) return 'Onedoor is storing messages, but not answering them just now. It will catch up.';
  return 'result' in outcome ? outcome.result.text : outcome.message;
}
