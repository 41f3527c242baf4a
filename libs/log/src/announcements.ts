import type { Log } from './connect.ts';

const SUBJECT = 'onedoor.projected';
/** Announcements are not stored, so a waiter also looks for itself this often. */
const POLL_INTERVAL_MS = 1000;

/** Says that the rows with these keys have changed in Postgres. */
export function announce(log: Log, keys: string[]): void {
  if (keys.length > 0) log.nats.publish(SUBJECT, JSON.stringify(keys));
}

/** Lets many callers each wait for one row, over one subscription. */
export class RowWatcher {
  readonly #waiters = new Map<string, Set<() => void>>();

  constructor(log: Log) {
    log.nats.subscribe(SUBJECT, {
      callback: (error, message) => {
        if (error || this.#waiters.size === 0) return;
        for (const key of message.json<string[]>()) for (const wake of this.#waiters.get(key) ?? []) wake();
      },
    });
  }

  /** Reads until `look` finds something. Undefined once the signal ends the wait. A failed read is tried again. */
  async until<Found>(
    key: string,
    look: () => Promise<Found | undefined>,
    signal: AbortSignal,
  ): Promise<Found | undefined> {
    let resume = (): void => {};
    const wake = (): void => resume();
    const waiters = this.#waiters.get(key) ?? new Set();
    this.#waiters.set(key, waiters.add(wake));
    const poll = setInterval(wake, POLL_INTERVAL_MS);
    signal.addEventListener('abort', wake);
    try {
      while (!signal.aborted) {
        // Armed before the read, so that a change during it is not missed.
        const changed = new Promise<void>((resolve) => (resume = resolve));
        const found = await look().catch(() => undefined);
        if (found !== undefined) return found;
        await changed;
      }
      return undefined;
    } finally {
      clearInterval(poll);
      signal.removeEventListener('abort', wake);
      waiters.delete(wake);
      if (waiters.size === 0) this.#waiters.delete(key);
    }
  }
}
