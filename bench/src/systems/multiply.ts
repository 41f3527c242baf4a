import { jetstream } from '@nats-io/jetstream';
import { EVENTS } from '@onedoor/log';
import type { Onedoor } from './onedoor.ts';
import { logBytes, withDatabase, withNats } from './stores.ts';

/** Each copy is this much older than the next, which changes the first five digits of an id and of a Slack ts. */
const COPY_AGE_MS = 100_000_000;
const ID_COLUMN = /^key$|_id$/;
const MAX_TIMELESS_ROWS = 100;
const PADDING_BYTES = 512 * 1024;

/**
 * Makes Postgres hold `factor` times the turns that it does, in each table that has a row for most turns. A copy's keys
 * are those of a real row, moved back in time, so they lie in every index as older turns' would. Its `data` is the real
 * row's. Gives the names of the tables.
 */
export async function multiplyRows(onedoor: Onedoor, turns: number, factor: number): Promise<string[]> {
  const tables = await withDatabase(onedoor, async (client) => {
    await client.query('analyze');
    const { rows } = await client.query<{ name: string; columns: string[] }>(
      `select relname as name, array_agg(attname::text order by attnum) as columns
      from pg_class join pg_attribute on attrelid = pg_class.oid and attnum > 0 and not attisdropped
      where relkind = 'r' and relnamespace = current_schema()::regnamespace and reltuples > $1 group by name order by name`,
      [turns / 2],
    );
    return rows;
  });
  await Promise.all(tables.map(({ name, columns }) => multiplyTable(onedoor, name, columns, factor)));
  await withDatabase(onedoor, (client) => client.query('checkpoint'));
  return tables.map(({ name }) => name);
}

function multiplyTable(onedoor: Onedoor, table: string, columns: string[], factor: number): Promise<void> {
  const withIds = (rewrite: (column: string) => string): string =>
    columns.map((column) => (ID_COLUMN.test(column) ? `${rewrite(column)} as ${column}` : column)).join();
  const marked = withIds(
    (column) =>
      String.raw`regexp_replace(regexp_replace(${column}, '_0[0-9a-z]{4}', '_{id}', 'g'), '\d{5}(?=\d{5}\.\d{6})', '{ts}', 'g')`,
  );
  const moved = withIds((column) => `replace(replace(${column}, '{id}', $1), '{ts}', $2)`);
  const nowMs = Date.now();
  return withDatabase(onedoor, async (client) => {
    await client.query(`set synchronous_commit = off; create temp table originals as select ${marked} from ${table}`);
    // Such as the outcome of applying the config.
    const { rowCount } = await client.query("delete from originals where key !~ '[{](id|ts)[}]'");
    if (Number(rowCount) > MAX_TIMELESS_ROWS)
      throw new Error(`${rowCount} keys of ${table} hold no time to move back.`);
    for (let age = factor; age > 1; age--) {
      const atMs = nowMs - age * COPY_AGE_MS;
      const starts = [atMs.toString(36).padStart(9, '0'), String(atMs)].map((time) => time.slice(0, 5));
      await client.query(`insert into ${table} select ${moved} from originals`, starts);
    }
    // Or Postgres would do it during the measure.
    await client.query(`vacuum analyze ${table}`);
  });
}

/** Makes the log `factor` times as large, with messages on a subject that no service reads, and each has to pass over. */
export async function padLog(onedoor: Onedoor, factor: number): Promise<void> {
  const messages = ((await logBytes(onedoor)) * (factor - 1)) / PADDING_BYTES;
  const padding = Buffer.alloc(PADDING_BYTES, '.');
  await withNats(onedoor, async (nats) => {
    const options = { expect: { streamName: EVENTS }, timeout: 60_000 };
    for (let sent = 0; sent < messages; sent++)
      await jetstream(nats).publish('onedoor.events.padding', padding, options);
  });
}
