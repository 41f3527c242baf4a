import { type Channel, type ChannelKind, isDirect } from './channel.ts';
import { type Ephemeral, type Message, toTs } from './message.ts';
import type { Switches } from './switches.ts';
import { Timeline } from './timeline.ts';

export interface Identity {
  teamId: string;
  appId: string;
  botId: string;
  botUserId: string;
  botToken: string;
  signingSecret: string;
}

export interface User {
  id: string;
  name: string;
  email?: string;
  /** Another team's id makes this an outsider in a shared channel. */
  teamId?: string;
}

export interface Upload {
  name: string;
  mimetype: string;
  bytes: Uint8Array;
}

export interface StoredFile extends Upload {
  id: string;
  user: string | undefined;
  /** The channel that the bot has uploaded it to. */
  sharedIn?: string;
}

export interface NewChannel {
  id: string;
  name?: string;
  kind?: ChannelKind;
  /** Whether the bot is in it; true by default. A `group` that it is not in is hidden, but still holds its name. */
  member?: boolean;
  /** People in it. Whoever says something there joins too. */
  members?: string[];
  creator?: string;
  archived?: boolean;
  shared?: boolean;
}

export const BOT_NAME = 'onedoor';
/** The person behind whatever a test does without naming one. */
export const ADMIN_USER_ID = 'UADMIN';

/** Everything that the simulated Slack knows. */
export class Workspace {
  readonly identity: Identity;
  readonly switches: Switches;
  readonly origin: string;
  readonly users = new Map<string, User>();
  readonly channels = new Map<string, Channel>();
  readonly files = new Map<string, StoredFile>();
  readonly ephemerals: Ephemeral[] = [];
  readonly postListeners = new Set<(message: Message) => void>();
  #lastMicroseconds = 0;
  #lastId = 0;

  constructor(identity: Identity, switches: Switches, origin: string) {
    this.identity = identity;
    this.switches = switches;
    this.origin = origin;
    this.users.set(identity.botUserId, { id: identity.botUserId, name: BOT_NAME });
  }

  nextTs(): string {
    this.#lastMicroseconds = Math.max(this.#lastMicroseconds + 1, Date.now() * 1000);
    return toTs(this.#lastMicroseconds);
  }

  nextId(prefix: string): string {
    return `${prefix}0SIM${String(++this.#lastId).padStart(6, '0')}`;
  }

  addChannel({ id, member = true, members = [], ...details }: NewChannel): Channel {
    const channel: Channel = {
      id,
      name: details.name ?? id.toLowerCase(),
      kind: details.kind ?? (id.startsWith('D') ? 'im' : 'channel'),
      creator: details.creator ?? ADMIN_USER_ID,
      createdSeconds: Math.floor(Date.now() / 1000),
      topic: '',
      archived: details.archived ?? false,
      shared: details.shared ?? false,
      members: new Set(member ? [this.identity.botUserId, ...members] : members),
      messages: new Map(),
      topLevel: new Timeline(),
      threads: new Map(),
    };
    this.channels.set(id, channel);
    return channel;
  }

  /** For a test's own actions, where an unknown id is a mistake in the test. */
  channel(id: string): Channel {
    const channel = this.channels.get(id);
    if (!channel) throw new Error(`The Slack simulator has no channel ${id}. Call addChannel first.`);
    return channel;
  }

  /** Records someone seen writing in a channel. */
  meet(channel: Channel, userId: string): void {
    channel.members.add(userId);
    if (!this.users.has(userId)) this.users.set(userId, { id: userId, name: userId.toLowerCase() });
  }

  hasBot(channel: Channel): boolean {
    return channel.members.has(this.identity.botUserId);
  }

  isVisible(channel: Channel): boolean {
    return channel.kind === 'channel' || this.hasBot(channel);
  }

  teamOf(userId: string | undefined): string {
    return this.users.get(userId ?? '')?.teamId ?? this.identity.teamId;
  }

  /** The bot's conversation with exactly these people, opened if there is none. */
  directChannel(userIds: string[]): Channel {
    const wanted = [...new Set([this.identity.botUserId, ...userIds])];
    for (const channel of this.channels.values()) {
      const { members } = channel;
      if (isDirect(channel) && members.size === wanted.length && wanted.every((id) => members.has(id))) return channel;
    }
    const kind = wanted.length > 2 ? 'mpim' : 'im';
    return this.addChannel({ id: this.nextId(kind === 'im' ? 'D' : 'C'), kind, members: userIds });
  }
}
