import { digestOf } from '@onedoor/contracts';
import type { AnyTable, Rows, Table } from './service.ts';

const MAX_KEY_LENGTH = 200;

export interface RowRef {
  table: AnyTable;
  key: string;
}

/** A row of `null` is one that is known not to exist. */
export interface RowChange extends RowRef {
  row: unknown;
}

export function boundedKey(key: string): string {
  return key.length > MAX_KEY_LENGTH ? digestOf(key) : key;
}

export function idOfRow(table: AnyTable, key: string): string {
  return `${table.name}/${boundedKey(key)}`;
}

/** A batch's changes, over the rows that are known. It takes any other row to be absent, and notes that guess. */
export class Draft implements Rows {
  readonly changes = new Map<string, RowChange>();
  readonly guesses = new Map<string, RowRef>();
  readonly #known: (id: string) => unknown;

  constructor(known: (id: string) => unknown) {
    this.#known = known;
  }

  get<Row>(table: Table<Row, unknown>, key: string): Row | undefined {
    const id = idOfRow(table, key);
    const change = this.changes.get(id);
    const row = change ? change.row : this.#known(id);
    if (row === undefined) this.guesses.set(id, { table, key: boundedKey(key) });
    return (row ?? undefined) as Row | undefined;
  }

  need<Row>(table: Table<Row, unknown>, key: string): Row {
    const row = this.get(table, key);
    if (row === undefined) throw new Error(`${table.name} has no row ${key}`);
    return row;
  }

  put<Row>(table: Table<Row, unknown>, key: string, row: Row): void {
    this.changes.set(idOfRow(table, key), { table, key: boundedKey(key), row });
  }

  patch<Row>(table: Table<Row, unknown>, key: string, change: Partial<Row>): void {
    this.put(table, key, { ...this.need(table, key), ...change });
  }

  delete(table: AnyTable, key: string): void {
    this.put(table, key, null);
  }
}
