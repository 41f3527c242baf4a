import { Readable } from 'node:stream';
import { type ObjectStore, setSha256Backend } from '@nats-io/obj';
import { digestOf, OnedoorError } from '@onedoor/contracts';

const CHUNK_BYTES = 512 * 1024;

// The default hashes in JavaScript, which took most of the time of a large file.
setSha256Backend('native');

type Kind = 'file' | 'message';

/** Files, and messages too large for NATS, named by digest. */
export class Files {
  readonly #store: ObjectStore;

  constructor(store: ObjectStore) {
    this.#store = store;
  }

  async put(data: Uint8Array, kind: Kind = 'file'): Promise<string> {
    const name = digestOf(data);
    if (!(await this.has(name)))
      await this.#store.putBlob({ name, description: kind, options: { max_chunk_size: CHUNK_BYTES } }, data);
    return name;
  }

  async has(digest: string): Promise<boolean> {
    const info = await this.#store.info(digest);
    return info !== null && !info.deleted;
  }

  async list(kind: Kind, storedBeforeMs = Infinity): Promise<string[]> {
    return (await this.#store.list())
      .filter(({ description, mtime }) => description === kind && Date.parse(mtime) < storedBeforeMs)
      .map(({ name }) => name);
  }

  /** The ids under which NATS keeps the files' bytes. */
  async chunkIds(): Promise<string[]> {
    return (await this.#store.list()).map(({ nuid }) => nuid);
  }

  /** Even one that shows as deleted: its bytes go in a second step, which a crash may have cut off. */
  async delete(digest: string): Promise<void> {
    await this.#store.delete(digest);
  }

  async find(digest: string): Promise<Buffer | undefined> {
    const found = await this.#store.get(digest);
    return found ? Buffer.concat(await Readable.from(found.data).toArray()) : undefined;
  }

  async get(digest: string): Promise<Buffer> {
    const found = await this.find(digest);
    if (found) return found;
    // Retryable, since a replica that has just been elected may not show it yet.
    const message = `The file ${digest} is not in NATS. Restore the FILES bucket together with the streams.`;
    throw new OnedoorError('log.file_missing', message, { retryable: true });
  }
}
