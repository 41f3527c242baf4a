import { ByRow } from './draft.ts';
import type { AnyTable } from './service.ts';

/** Measured as JSON. Small, since what outlives a few collections is costly to free. */
const GENERATION_CHARACTERS = 1024 * 1024;
const ENTRY_OVERHEAD = 50;

/** The rows that were written or read lately. The lease makes its holder the only writer, so they cannot go stale. */
export class RowCache {
  #young = new ByRow<unknown>();
  #old = new ByRow<unknown>();
  #characters = 0;

  get(table: AnyTable, key: string): unknown {
    const row = this.#young.of(table).get(key);
    return row === undefined ? this.#old.of(table).get(key) : row;
  }

  set(table: AnyTable, key: string, row: unknown, characters: number): void {
    if (this.#characters > GENERATION_CHARACTERS)
      [this.#old, this.#young, this.#characters] = [this.#young, new ByRow(), 0];
    this.#young.of(table).set(key, row);
    this.#characters += characters + ENTRY_OVERHEAD;
  }
}
