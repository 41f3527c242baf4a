import type { GchatSettings } from '@onedoor/config';
import type { chat_v1 } from 'googleapis/build/src/apis/chat/index.js';
import type { pubsub_v1 } from 'googleapis/build/src/apis/pubsub/index.js';
import type { workspaceevents_v1 } from 'googleapis/build/src/apis/workspaceevents/index.js';
import { accessTokensFor, type Scope } from './access-tokens.ts';
import { createTransport } from './transport.ts';

export type { chat_v1 as Chat, workspaceevents_v1 as WorkspaceEvents };

/** Google's clients. Each API is loaded by itself, on first use: the whole package takes a second and 170 MB. */
export class Google {
  readonly settings: GchatSettings;
  readonly #clients = new Map<string, Promise<unknown>>();

  constructor(settings: GchatSettings) {
    this.settings = settings;
  }

  chat(scope: Scope = 'chat.bot'): Promise<chat_v1.Chat> {
    return this.#client('chat', scope, async (options) =>
      (await import('googleapis/build/src/apis/chat/index.js')).chat(options),
    );
  }

  events(scope: Scope): Promise<workspaceevents_v1.Workspaceevents> {
    return this.#client('workspaceevents', scope, async (options) =>
      (await import('googleapis/build/src/apis/workspaceevents/index.js')).workspaceevents(options),
    );
  }

  pubsub(): Promise<pubsub_v1.Pubsub> {
    return this.#client('pubsub', 'pubsub', async (options) =>
      (await import('googleapis/build/src/apis/pubsub/index.js')).pubsub(options),
    );
  }

  #client<Client>(api: string, scope: Scope, make: (options: { version: 'v1' }) => Promise<Client>): Promise<Client> {
    const key = `${api} ${scope}`;
    if (!this.#clients.has(key)) {
      const rootUrl = this.settings.apiUrl ?? `https://${api}.googleapis.com/`;
      const made = accessTokensFor(this.settings, scope).then((tokens) => {
        const options = { version: 'v1', rootUrl, auth: createTransport(rootUrl, tokens) } as const;
        return make(options);
      });
      this.#clients.set(key, made);
    }
    return this.#clients.get(key) as Promise<Client>;
  }
}
