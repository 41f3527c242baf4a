import type { ConversationsListResponse, WebClient } from '@slack/web-api';
import { LRUCache } from 'lru-cache';
import { codeOf } from './faults.ts';
import { pagesOf } from './paging.ts';
import { patiently } from './patiently.ts';

const PAGE_CHANNELS = 1000;
const NAME_LIFETIME_MS = 60_000;
const PERSON_LIFETIME_MS = 10 * 60_000;

export type Channel = NonNullable<ConversationsListResponse['channels']>[number];

/** Finds a workspace's people by email, and its channels by name. */
export class Directory {
  readonly #client: WebClient;
  readonly #userIds = new LRUCache<string, string>({ max: 10_000, ttl: PERSON_LIFETIME_MS });
  readonly #channelIds = new LRUCache<string, string, AbortSignal>({
    max: 1000,
    ttl: NAME_LIFETIME_MS,
    fetchMethod: async (name, _stale, { context }) => (await this.channelNamed(name, context))?.id,
  });

  constructor(client: WebClient) {
    this.#client = client;
  }

  /** The user id of each address that Slack knows. */
  async usersOf(emails: string[], signal: AbortSignal): Promise<Map<string, string>> {
    const found = new Map<string, string>();
    for (const email of emails) {
      const id = this.#userIds.get(email) ?? (await this.#lookUp(email, signal));
      if (id) found.set(email, id);
    }
    return found;
  }

  /** For a room that is given by its id, or as `#name`. */
  async idOf(room: string, signal: AbortSignal): Promise<string | undefined> {
    return room.startsWith('#') ? this.#channelIds.fetch(room.slice(1), { context: signal }) : room;
  }

  /** Slack has no look-up by name, so this pages through every channel that the bot can see. */
  async channelNamed(name: string, signal: AbortSignal): Promise<Channel | undefined> {
    const query = { types: 'public_channel,private_channel', limit: PAGE_CHANNELS };
    for await (const page of pagesOf<ConversationsListResponse>(this.#client, 'conversations.list', query, signal)) {
      const found = page.channels?.find((channel) => channel.name === name);
      if (found) return found;
    }
    return undefined;
  }

  async #lookUp(email: string, signal: AbortSignal): Promise<string | undefined> {
    try {
      const { user } = await patiently(() => this.#client.users.lookupByEmail({ email }), signal);
      if (user?.deleted) return undefined;
      this.#userIds.set(email, user?.id);
      return user?.id;
    } catch (error) {
      if (codeOf(error) === 'users_not_found') return undefined;
      throw error;
    }
  }
}
