import type { Entry } from './decide-batch.ts';
import type { RowChange } from './draft.ts';
import type { RowStore } from './row-store.ts';
import type { AnyTable } from './service.ts';

const MAX_PER_BATCH = 200;
const STUCK_PAUSE_MS = 1000;

/** The timers are in the tables. This keeps only the time at which to look at them next. */
export class Timers {
  nextDueMs = 0;
  readonly #store: RowStore;
  readonly #tables: AnyTable[];

  constructor(store: RowStore, tables: AnyTable[]) {
    this.#store = store;
    this.#tables = tables;
  }

  follow(changes: Iterable<RowChange>): void {
    for (const { table, row } of changes) {
      if (row !== null) this.nextDueMs = Math.min(this.nextDueMs, table.dueAtMs?.(row) ?? Number.POSITIVE_INFINITY);
    }
  }

  /** The tables must hold every commit. */
  async takeDue(): Promise<Entry[]> {
    const timers = await this.#store.timers(this.#tables, MAX_PER_BATCH + 1);
    const nowMs = Date.now();
    const due = timers.filter((timer) => timer.dueAtMs <= nowMs).slice(0, MAX_PER_BATCH);
    this.nextDueMs = timers[due.length]?.dueAtMs ?? Number.POSITIVE_INFINITY;
    return due.map(({ table, key }) => ({ input: { kind: 'due', table, key } }));
  }

  /** Keeps a timer whose decision did not clear it from spinning the loop. */
  pause(): void {
    this.nextDueMs = Date.now() + STUCK_PAUSE_MS;
  }
}
