import type { RowChange } from './draft.ts';
import type { AnyTable } from './service.ts';

export const MAX_KNOWN_KEYS = 10_000;

/** Every key of the sparse tables, which spares the query that would only confirm that a row is absent. */
export class KnownKeys {
  readonly #tables = new Map<AnyTable, Set<string>>();

  learn(table: AnyTable, keys: string[]): void {
    if (keys.length <= MAX_KNOWN_KEYS) this.#tables.set(table, new Set(keys));
  }

  /** A table that outgrows the bound is read like any other for the rest of the term. */
  follow({ table, key, row }: RowChange): void {
    const keys = this.#tables.get(table);
    if (row === null) keys?.delete(key);
    else if (keys && keys.add(key).size > MAX_KNOWN_KEYS) this.#tables.delete(table);
  }

  isAbsent(table: AnyTable, key: string): boolean {
    return this.#tables.get(table)?.has(key) === false;
  }
}
