import { createPublicKey, type KeyObject } from 'node:crypto';
import { messageOf, OnedoorError, PLATFORM_TIMEOUT_MS } from '@onedoor/contracts';

const DEFAULT_LIFETIME_MS = 3600_000;
/** Anyone can send a token with a made-up key id, and must not be able to make us fetch for each. */
const REFETCH_INTERVAL_MS = 5000;

/** Google's public keys at one address, by key id. */
export class SigningKeys {
  readonly #url: string;
  #keys: Map<string, KeyObject> | undefined;
  #staleAtMs = 0;
  #nextRefetchMs = 0;
  #fetching = Promise.resolve();

  constructor(url: string) {
    this.#url = url;
  }

  /** Throws if Google cannot say, since the token may be good. */
  async get(keyId: string): Promise<KeyObject | undefined> {
    const known = this.#keys?.get(keyId);
    if (known && Date.now() < this.#staleAtMs) return known;
    if (Date.now() >= this.#nextRefetchMs) {
      this.#nextRefetchMs = Date.now() + REFETCH_INTERVAL_MS;
      this.#fetching = this.#fetch();
    }
    await this.#fetching.catch((error) => {
      if (known) return;
      const message = `Cannot fetch Google's keys from ${this.#url} (${messageOf(error)}).`;
      throw new OnedoorError('gchat.no_keys', message, { retryable: true });
    });
    return this.#keys?.get(keyId);
  }

  async #fetch(): Promise<void> {
    const response = await fetch(this.#url, { redirect: 'error', signal: AbortSignal.timeout(PLATFORM_TIMEOUT_MS) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const pems = Object.entries((await response.json()) as Record<string, string>);
    const seconds = /max-age=(\d+)/.exec(response.headers.get('cache-control') ?? '')?.[1];
    if (!this.#keys) this.#nextRefetchMs = 0;
    this.#keys = new Map(pems.map(([keyId, pem]) => [keyId, createPublicKey(pem)]));
    this.#staleAtMs = Date.now() + (seconds ? Number(seconds) * 1000 : DEFAULT_LIFETIME_MS);
  }
}
