import { digestOf } from '@onedoor/contracts';
import type { AnyTable, Rows, Table } from './service.ts';

const MAX_KEY_LENGTH = 200;

/** A row of `null` is one that does not exist. */
export interface RowChange {
  table: AnyTable;
  key: string;
  row: unknown;
}

export function boundedKey(key: string): string {
  return key.length > MAX_KEY_LENGTH ? digestOf(key) : key;
}

/** Values by table and key. Two maps, since joining the two into one string costs more than a decision does. */
export class ByRow<Value> {
  readonly #tables = new Map<AnyTable, Map<string, Value>>();

  of(table: AnyTable): Map<string, Value> {
    let rows = this.#tables.get(table);
    if (!rows) {
      rows = new Map();
      this.#tables.set(table, rows);
    }
    return rows;
  }

  values(): Value[] {
    return [...this.#tables.values()].flatMap((rows) => [...rows.values()]);
  }
}

/** A batch's changes, over the rows that are known. It takes any other row to be absent, and notes that guess. */
export class Draft implements Rows {
  readonly changes = new Set<RowChange>();
  readonly guesses: RowChange[] = [];
  readonly #seen = new ByRow<RowChange>();
  readonly #known: (table: AnyTable, key: string) => unknown;

  constructor(known: (table: AnyTable, key: string) => unknown) {
    this.#known = known;
  }

  get<Row>(table: Table<Row, unknown>, given: string): Row | undefined {
    const key = boundedKey(given);
    const seen = this.#seen.of(table);
    let entry = seen.get(key);
    if (!entry) {
      entry = { table, key, row: this.#known(table, key) };
      seen.set(key, entry);
      if (entry.row === undefined) this.guesses.push(entry);
    }
    return (entry.row ?? undefined) as Row | undefined;
  }

  need<Row>(table: Table<Row, unknown>, key: string): Row {
    const row = this.get(table, key);
    if (row === undefined) throw new Error(`${table.name} has no row ${key}`);
    return row;
  }

  put<Row>(table: Table<Row, unknown>, given: string, row: Row): void {
    const key = boundedKey(given);
    const seen = this.#seen.of(table);
    const entry = seen.get(key) ?? { table, key, row };
    entry.row = row;
    seen.set(key, entry);
    this.changes.add(entry);
  }

  patch<Row>(table: Table<Row, unknown>, key: string, change: Partial<Row>): void {
    this.put(table, key, { ...this.need(table, key), ...change });
  }

  delete(table: AnyTable, key: string): void {
    this.put(table, key, null);
  }
}
