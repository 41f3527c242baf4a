import { buffer } from 'node:stream/consumers';
import type { ObjectStore } from '@nats-io/obj';
import { digestOf, OnedoorError } from '@onedoor/contracts';

const CHUNK_BYTES = 512 * 1024;

/** Files, and messages too large for NATS, named by digest. */
export class Files {
  readonly #store: ObjectStore;

  constructor(store: ObjectStore) {
    this.#store = store;
  }

  async put(data: Uint8Array): Promise<string> {
    const name = digestOf(data);
    if (!(await this.has(name))) await this.#store.putBlob({ name, options: { max_chunk_size: CHUNK_BYTES } }, data);
    return name;
  }

  async has(digest: string): Promise<boolean> {
    return (await this.#store.info(digest)) !== null;
  }

  async get(digest: string): Promise<Buffer> {
    const found = await this.#store.get(digest);
    if (found) return buffer(found.data);
    // Retryable, since a replica that has just been elected may not show it yet.
    const message = `The file ${digest} is not in NATS. Restore the FILES bucket together with the streams.`;
    throw new OnedoorError('log.file_missing', message, { retryable: true });
  }
}
