import type { ServiceName } from '@onedoor/contracts';
import type { Lease } from '@onedoor/db';
import type { Position } from '../commit.ts';
import { ByRow, Draft, type RowChange } from './draft.ts';
import { KnownKeys, MAX_KNOWN_KEYS } from './known-keys.ts';
import { RowCache } from './row-cache.ts';
import type { AnyTable } from './service.ts';

export interface Checkpoint extends Position {
  commitId: string;
}

/** One service's tables. Every method is one round trip, as those are what a turn costs. */
export class RowStore {
  readonly #lease: Lease;
  readonly #service: ServiceName;
  readonly #cache = new RowCache();
  readonly #keys = new KnownKeys();
  readonly #statementNames = new Map<string, string>();
  /** What the log holds and the tables do not yet. */
  #unwritten = new ByRow<RowChange>();
  #checkpoint: Checkpoint | undefined;

  constructor(lease: Lease, service: ServiceName) {
    this.#lease = lease;
    this.#service = service;
  }

  /**
   * Runs synchronous work against the tables. All the rows that it guessed to be absent are read together; if one of
   * them exists, the work is run again, knowing more. Most guesses are right, so most work runs once.
   */
  async draft<Value>(work: (draft: Draft) => Value): Promise<{ draft: Draft; value: Value }> {
    // What was read is kept here too, so that the cache's turnover cannot undo progress.
    const seen = new ByRow<unknown>();
    const known = (table: AnyTable, key: string): unknown => {
      if (this.#keys.isAbsent(table, key)) return null;
      const unwritten = this.#unwritten.of(table).get(key);
      if (unwritten) return unwritten.row;
      return seen.of(table).has(key) ? seen.of(table).get(key) : this.#cache.get(table, key);
    };
    for (;;) {
      const draft = new Draft(known);
      const value = work(draft);
      const found = await this.#read(draft.guesses);
      if (found.length === 0) return { draft, value };
      for (const { table, key } of draft.guesses) seen.of(table).set(key, null);
      for (const { table, key, row } of found) seen.of(table).set(key, row);
    }
  }

  /** Takes in the changes up to a commit. Later drafts see them, whether or not they are projected yet. */
  keep(changes: Iterable<RowChange>, checkpoint: Checkpoint): void {
    for (const change of changes) {
      this.#unwritten.of(change.table).set(change.key, change);
      this.#keys.follow(change);
    }
    this.#checkpoint = checkpoint;
  }

  /** Writes the rows that were kept and their checkpoint in one statement, and so atomically. */
  async project(): Promise<void> {
    const [changes, checkpoint] = [this.#unwritten.values(), this.#checkpoint];
    if (!checkpoint) return;
    [this.#unwritten, this.#checkpoint] = [new ByRow(), undefined];
    const values: unknown[] = [this.#service, checkpoint.sequence, checkpoint.commitId, checkpoint.counter];
    const steps: string[] = [];
    for (const [table, changed] of groupByTable(changes)) {
      const records: string[] = [];
      const deleted: string[] = [];
      let columns: string[] = [];
      for (const { key, row } of changed) {
        const record = row === null ? undefined : recordOf(table, key, row);
        const json = record ? JSON.stringify(record) : '';
        this.#cache.set(table, key, row, json.length);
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

  async learnKeys(table: AnyTable): Promise<void> {
    const rows = await this.#query<{ key: string }>(`select key from ${table.name} limit ${MAX_KNOWN_KEYS + 1}`, []);
    this.#keys.learn(
      table,
      rows.map(({ key }) => key),
    );
  }

  async openRows(table: AnyTable): Promise<RowChange[]> {
    const rows = await this.#query<{ key: string; row: unknown }>(
      `select key, data as row from ${table.name} where open order by key`,
      [],
    );
    return rows.map((found) => ({ table, ...found }));
  }

  async #read(wanted: RowChange[]): Promise<RowChange[]> {
    const groups = groupByTable(wanted);
    if (groups.length === 0) return [];
    const selects = groups.map(
      ([{ name }], index) => `select ${index} as index, key, data::text from ${name} where key = any($${index + 1})`,
    );
    const keys = groups.map(([, refs]) => refs.map((ref) => ref.key));
    const found = await this.#query<{ index: number; key: string; data: string }>(selects.join(' union all '), keys);
    return found.map(({ index, key, data }) => {
      const change = { table: groups[index]?.[0] as AnyTable, key, row: JSON.parse(data) };
      this.#cache.set(change.table, key, change.row, data.length);
      return change;
    });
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
function groupByTable(refs: Iterable<RowChange>): [AnyTable, RowChange[]][] {
  const groups = new Map<AnyTable, RowChange[]>();
  for (const ref of refs) groups.get(ref.table)?.push(ref) ?? groups.set(ref.table, [ref]);
  return [...groups].sort(([a], [b]) => (a.name < b.name ? -1 : 1));
}
