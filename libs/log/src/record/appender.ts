import type { Log } from '../connect.ts';
import { pack } from '../payload.ts';

const MAX_IN_FLIGHT = 256;
const MAX_BYTES_IN_FLIGHT = 8 * 1024 * 1024;
const TIMEOUT_MS = 30_000;

/** Fills a stream in order, many messages at a time. Each must land at its own number, or the copy fails. */
export class Appender {
  readonly #log: Log;
  #inFlight: Promise<unknown>[] = [];
  #bytes = 0;

  constructor(log: Log) {
    this.#log = log;
  }

  async add(subject: string, json: string, sequence?: number): Promise<void> {
    const payload = await pack(this.#log.files, json);
    const expect = sequence === undefined ? undefined : { lastSequence: sequence - 1 };
    const stored = this.#log.jetstream.publish(subject, payload, { expect, timeout: TIMEOUT_MS, retries: 1 });
    // It is heard in `flush`.
    stored.catch(() => {});
    this.#bytes += payload.length;
    if (this.#inFlight.push(stored) >= MAX_IN_FLIGHT || this.#bytes >= MAX_BYTES_IN_FLIGHT) await this.flush();
  }

  async flush(): Promise<void> {
    this.#bytes = 0;
    await Promise.all(this.#inFlight.splice(0));
  }
}
