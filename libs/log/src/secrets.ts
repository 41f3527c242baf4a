import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import type { KV, KvEntry } from '@nats-io/kv';
import { OnedoorError } from '@onedoor/contracts';

const FORMAT_VERSION = 1;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const MIN_ROOT_KEY_LENGTH = 16;
export const PROOF = 'root-key';

/** Values sealed with AES-256-GCM in a key-value bucket, and signatures, all derived from the root key. */
export class Secrets {
  readonly #bucket: KV;
  readonly #rootKey: string | undefined;

  private constructor(bucket: KV, rootKey: string | undefined) {
    this.#bucket = bucket;
    this.#rootKey = rootKey;
  }

  /** Refuses a root key other than the first one that this log was opened with. */
  static async open(bucket: KV, rootKey: string | undefined): Promise<Secrets> {
    const secrets = new Secrets(bucket, rootKey);
    if (rootKey === undefined) return secrets;
    const stored = await bucket.get(PROOF);
    if (!stored) await bucket.create(PROOF, sign(rootKey, 'proof', PROOF));
    else requireRootKey(rootKey, stored.string());
    return secrets;
  }

  sign(purpose: string, text: string): string {
    return sign(this.#rootKey, purpose, text);
  }

  async set(scope: string, name: string, value: string): Promise<void> {
    const key = keyOf(scope, name);
    const nonce = randomBytes(NONCE_BYTES);
    // The name is authenticated too, so that one owner's entry cannot be copied over another's.
    const cipher = createCipheriv('aes-256-gcm', derive(this.#rootKey, 'sealing'), nonce).setAAD(Buffer.from(key));
    const sealed = Buffer.concat([cipher.update(value), cipher.final()]);
    await this.#bucket.put(key, Buffer.concat([Buffer.of(FORMAT_VERSION), nonce, cipher.getAuthTag(), sealed]));
  }

  async get(scope: string, name: string): Promise<string | undefined> {
    return this.#unseal(await this.#bucket.get(keyOf(scope, name)));
  }

  /** Tells of each value in a scope, and then of each change, for as long as the connection lasts. */
  async follow(scope: string, onValue: (name: string, value: string | undefined) => void): Promise<void> {
    // Without the root key this fails now, and not at the first change.
    derive(this.#rootKey, 'sealing');
    for (const name of await this.names(scope)) onValue(name, await this.get(scope, name));
    const changes = await this.#bucket.watch({ key: keyOf(scope, '*') });
    void (async (): Promise<void> => {
      for await (const entry of changes) onValue(entry.key.slice(entry.key.indexOf('.') + 1), this.#unseal(entry));
    })().catch(() => {});
  }

  #unseal(entry: KvEntry | null): string | undefined {
    if (entry?.operation !== 'PUT') return undefined;
    const { key } = entry;
    const tagAt = 1 + NONCE_BYTES;
    const decipher = createDecipheriv('aes-256-gcm', derive(this.#rootKey, 'sealing'), entry.value.subarray(1, tagAt));
    decipher.setAAD(Buffer.from(key)).setAuthTag(entry.value.subarray(tagAt, tagAt + TAG_BYTES));
    return Buffer.concat([decipher.update(entry.value.subarray(tagAt + TAG_BYTES)), decipher.final()]).toString();
  }

  delete(scope: string, name: string): Promise<void> {
    return this.#bucket.purge(keyOf(scope, name));
  }

  async names(scope: string): Promise<string[]> {
    const names: string[] = [];
    for await (const key of await this.#bucket.keys(keyOf(scope, '*'))) names.push(key.slice(key.indexOf('.') + 1));
    return names.sort();
  }
}

function derive(rootKey: string | undefined, purpose: string): Buffer {
  if (rootKey === undefined || rootKey.length < MIN_ROOT_KEY_LENGTH) {
    throw new OnedoorError(
      'secrets.no_root_key',
      `Set ONEDOOR_SECRET, the same for every service, to ${MIN_ROOT_KEY_LENGTH} or more random characters: "openssl rand -base64 32" makes some.`,
    );
  }
  return Buffer.from(hkdfSync('sha256', rootKey, 'onedoor', purpose, 32));
}

function sign(rootKey: string | undefined, purpose: string, text: string): string {
  return createHmac('sha256', derive(rootKey, purpose)).update(text).digest('base64url');
}

export function requireRootKey(rootKey: string, proof: string): void {
  if (sign(rootKey, 'proof', PROOF) === proof) return;
  const message = 'ONEDOOR_SECRET is not the key that this data was sealed with. Set it to the original key.';
  throw new OnedoorError('secrets.wrong_root_key', message);
}

function keyOf(scope: string, name: string): string {
  return `${Buffer.from(scope).toString('base64url')}.${name}`;
}
