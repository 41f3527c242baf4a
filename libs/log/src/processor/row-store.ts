import type { ServiceName } from '@onedoor/contracts';
import type { Lease } from '@onedoor/db';
import { LRUCache } from 'lru-cache';
import type { Position } from '../commit.ts';
import { Draft, idOfRow, type RowChange, type RowRef } from './draft.ts';
import type { AnyTable } from './service.ts';

/** Measured as JSON. The lease makes this the only writer, so what it remembers cannot go stale. */
const CACHE_CHARACTERS = 8 * 1024 * 1024;
const CACHE_ENTRY_OVERHEAD = 100;

export interface Checkpoint extends Position {
  commitId: string;
}

/** One service's tables. Every method is one round trip, as those are what a turn costs. */
export class RowStore {
  readonly #lease: Lease;
  readonly #service: ServiceName;
  readonly #cache = new LRUCache<string, { row: unknown }>({ maxSize: CACHE_CHARACTERS });
  readonly #statementNames = new Map<string, string>();

  constructor(lease: Lease, service: ServiceName) {
    this.#lease = lease;
    this.#service = service;
  }

  /**
   * Runs synchronous work against the tables. All the rows that it guessed to be absent are read together; if one of
   * them exists, the work is run again, knowing more. Most guesses are right, so most work runs once.
   */
  async draft<Value>(work: (draft: Draft) => Value): Promise<{ draft: Draft; value: Value }> {
    const read = new Map<string, unknown>();
    for (;;) {
      const draft = new Draft((id) => (read.has(id) ? read.get(id) : this.#cache.get(id)?.row));
      const value = work(draft);
      const found = await this.#read(draft.guesses.values());
      if (found.size === 0) return { draft, value };
      for (const id of draft.guesses.keys()) read.set(id, found.get(id) ?? null);
    }
  }

  /** Writes the changed rows and the checkpoint in one statement, and so atomically. */
  async project(changes: Map<string, RowChange>, checkpoint: Checkpoint): Promise<void> {
    const values: unknown[] = [this.#service, checkpoint.sequence, checkpoint.commitId, checkpoint.counter];
    const steps: string[] = [];
    for (const [table, changed] of groupByTable(changes.values())) {
      const records: string[] = [];
      const deleted: string[] = [];
      let columns: string[] = [];
      for (const { key, row } of changed) {
        const record = row === null ? undefined : recordOf(table, key, row);
        const json = record ? JSON.stringify(record) : '';
        this.#cache.set(idOfRow(table, key), { row }, { size: json.length + CACHE_ENTRY_OVERHEAD });
        if (record) {
          if (records.push(json) === 1) columns = Object.keys(record).slice(1);
        } else deleted.push(key);
      }
      if (deleted.length > 0) steps.push(`delete from ${table.name} where key = any($${values.push(deleted)})`);
      if (records.length > 0) {
        steps.push(`insert into ${table.name} select * from json_populate_recordset(null::${table.name}, $${values.push(`[${records}]`)})
          on conflict (key) do update set ${columns.map((column) => `${column} = excluded.${column}`)}`);
      }
    }
    const prelude = steps.length > 0 ? `with ${steps.map((step, index) => `step${index} as (${step})`)}` : '';
    await this.#query(
      `${prelude} insert into checkpoints values ($1, $2, $3, $4)
        on conflict (service) do update set sequence = $2, commit_id = $3, counter = $4`,
      values,
    );
  }

  async checkpoint(): Promise<Checkpoint | undefined> {
    const [found] = await this.#query<Checkpoint>(
      'select sequence::float8, counter::float8, commit_id as "commitId" from checkpoints where service = $1',
      [this.#service],
    );
    return found;
  }

  /** The soonest timers of each table, due or not. */
  async timers(tables: AnyTable[], limit: number): Promise<{ table: string; key: string; dueAtMs: number }[]> {
    const selects = tables
      .filter((table) => table.dueAtMs)
      .map(
        ({ name }) => `(select '${name}' as table, key, due_at_ms::float8 as "dueAtMs" from ${name}
          where due_at_ms is not null order by due_at_ms limit ${limit})`,
      );
    return selects.length > 0
      ? this.#query(`select * from (${selects.join(' union all ')}) timers order by "dueAtMs"`, [])
      : [];
  }

  async openRows(table: AnyTable): Promise<RowChange[]> {
    const rows = await this.#query<{ key: string; row: unknown }>(
      `select key, data as row from ${table.name} where open order by key`,
      [],
    );
    return rows.map((found) => ({ table, ...found }));
  }

  async #read(wanted: Iterable<RowRef>): Promise<Map<string, unknown>> {
    const found = new Map<string, unknown>();
    const groups = groupByTable(wanted);
    if (groups.length === 0) return found;
    const selects = groups.map(
      ([{ name }], index) => `select '${name}/' || key as id, data::text from ${name} where key = any($${index + 1})`,
    );
    const keys = groups.map(([, refs]) => refs.map((ref) => ref.key));
    for (const { id, data } of await this.#query<{ id: string; data: string }>(selects.join(' union all '), keys)) {
      const row: unknown = JSON.parse(data);
      found.set(id, row);
      this.#cache.set(id, { row }, { size: data.length + CACHE_ENTRY_OVERHEAD });
    }
    return found;
  }

  #query<Row extends object>(text: string, values: unknown[]): Promise<Row[]> {
    const name = this.#statementNames.get(text) ?? `statement${this.#statementNames.size}`;
    this.#statementNames.set(text, name);
    return this.#lease.query({ name, text, values });
  }
}

function recordOf(table: AnyTable, key: string, row: unknown): Record<string, unknown> {
  const open = table.effect?.(row) ? true : undefined;
  return { key, data: row, due_at_ms: table.dueAtMs?.(row), open, ...table.columns?.(row) };
}

/** Sorted by name, so that the same set of tables gives the same prepared statement. */
function groupByTable<Ref extends RowRef>(refs: Iterable<Ref>): [AnyTable, Ref[]][] {
  const groups = new Map<AnyTable, Ref[]>();
  for (const ref of refs) groups.get(ref.table)?.push(ref) ?? groups.set(ref.table, [ref]);
  return [...groups].sort(([a], [b]) => (a.name < b.name ? -1 : 1));
}
