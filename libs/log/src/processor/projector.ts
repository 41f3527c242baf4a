import { announce } from '../announcements.ts';
import type { Log } from '../connect.ts';
import type { Decided } from './decide-batch.ts';
import type { RowChange } from './draft.ts';
import type { Checkpoint, RowStore } from './row-store.ts';

/** A batch of this many inputs means that more are on their way. */
const BUSY_AT_ENTRIES = 10;
/** How far a busy service's tables may trail its log. */
const MAX_LAG_MS = 100;

/**
 * Decides when the tables follow the log, and then tells those who wait. That is at once, unless the service is busy
 * and nobody is about to read: then several commits share one write, and a row that each of them changes is written once.
 */
export class Projector {
  dueAtMs = Number.POSITIVE_INFINITY;
  readonly #log: Log;
  readonly #store: RowStore;
  #announced: string[] = [];
  #replies: Decided['replies'] = [];

  constructor(log: Log, store: RowStore) {
    this.#log = log;
    this.#store = store;
  }

  add(changes: Set<RowChange>, checkpoint: Checkpoint, entries: number): void {
    this.#store.keep(changes, checkpoint);
    const isBusy = entries >= BUSY_AT_ENTRIES || this.dueAtMs < Number.POSITIVE_INFINITY;
    this.dueAtMs = isBusy ? Math.min(this.dueAtMs, Date.now() + MAX_LAG_MS) : 0;
    for (const { table, key, row } of changes) {
      if (row === null) continue;
      if (table.announce?.(row)) this.#announced.push(key);
      if (table.isReadNext?.(row)) this.dueAtMs = 0;
    }
    if (this.#announced.length > 0) this.dueAtMs = 0;
  }

  /** Whoever gets an outcome may read the tables next. */
  reply(replies: Decided['replies']): void {
    if (this.#replies.push(...replies) > 0) this.dueAtMs = 0;
  }

  async flush(): Promise<void> {
    this.dueAtMs = Number.POSITIVE_INFINITY;
    await this.#store.project();
    announce(this.#log, this.#announced.splice(0));
    for (const { subject, outcome } of this.#replies.splice(0))
      this.#log.nats.publish(subject, JSON.stringify(outcome));
  }
}
