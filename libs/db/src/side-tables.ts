import pg from 'pg';
import { CONNECT_TIMEOUT_MS, openDatabase } from './database.ts';
import { migrate, STATEMENTS } from './migrations.ts';

const SIDE = 'onedoor_rebuild';
const KEYS_SHOWN = 5;

export interface Difference {
  table: string;
  /** `missing` rows are in the log alone, and `extra` ones in the live table alone. */
  kind: 'missing' | 'extra' | 'different';
  rows: number;
  firstKeys: string[];
}

/** A second set of every table, in a schema of its own. One exists at a time: another waits its turn. */
export class SideTables {
  /** The statement by which a connection comes to use these tables. */
  readonly enter = `set search_path = ${SIDE}`;
  readonly #client: pg.Client;
  #live = '';
  #tables: string[] = [];

  private constructor(client: pg.Client) {
    this.#client = client;
  }

  static async create(url: string): Promise<SideTables> {
    const db = openDatabase(url);
    await migrate(db).finally(() => db.destroy());
    const side = new SideTables(await connectWithLock(url, 'rebuild'));
    const client = side.#client;
    try {
      side.#live = (await client.query('select quote_ident(current_schema()) as name')).rows[0].name;
      await client.query(`drop schema if exists ${SIDE} cascade; create schema ${SIDE}; ${side.enter}`);
      await client.query(Object.values(STATEMENTS).join(';'));
      const { rows } = await client.query(`select tablename from pg_tables where schemaname = '${SIDE}'`);
      side.#tables = rows.map(({ tablename }) => tablename).filter((name) => name !== 'checkpoints');
      return side;
    } catch (error) {
      await side.close();
      throw error;
    }
  }

  /** Notes a digest of every live row, all as of one instant, and gives each service's checkpoint at that instant. */
  async noteLive(): Promise<Map<string, number>> {
    await this.#client.query('begin isolation level repeatable read');
    const { rows } = await this.#client.query(`select service, sequence::float8 from ${this.#live}.checkpoints`);
    await this.#client.query(`create unlogged table noted as ${this.#digestsIn(this.#live)}; commit`);
    return new Map(rows.map(({ service, sequence }) => [service, sequence]));
  }

  async differences(): Promise<Difference[]> {
    const { rows } = await this.#client.query<Difference>(`
      select name as table, count(*)::int as rows, (array_agg(key order by key))[1:${KEYS_SHOWN}] as "firstKeys",
        case when noted.digest is null then 'missing' when rebuilt.digest is null then 'extra' else 'different' end as kind
      from noted full join (${this.#digestsIn(SIDE)}) rebuilt using (name, key)
      where noted.digest is distinct from rebuilt.digest group by name, kind order by name, kind`);
    return rows;
  }

  /**
   * Puts these tables in the place of the live ones, in one transaction. The leaders lose their leases, and with them
   * the rows that they remember. Their next terms wait on the checkpoints, so the log stands still during `finish`.
   */
  async replaceLive(services: string[], finish: () => Promise<void>): Promise<void> {
    await this.#client.query(`begin; lock table ${this.#live}.checkpoints`);
    await this.#client.query(
      `select pg_terminate_backend(pid) from pg_locks
        where locktype = 'advisory' and granted and objsubid = 2 and classid = hashtext('onedoor')::oid
          and database = (select oid from pg_database where datname = current_database())
          and objid in (select hashtext(name)::oid from unnest($1::text[]) name)`,
      [services],
    );
    await finish();
    const moves = [...this.#tables, 'checkpoints'].map(
      (name) => `drop table if exists ${this.#live}.${name}; alter table ${name} set schema ${this.#live};`,
    );
    await this.#client.query(`${moves.join('')} commit`);
  }

  async close(): Promise<void> {
    // What a failure leaves, the next rebuild drops.
    await this.#client.query(`rollback; drop schema if exists ${SIDE} cascade`).catch(() => {});
    await this.#client.end();
  }

  #digestsIn(schema: string): string {
    return this.#tables
      .map(
        (name) =>
          `select '${name}'::text as name, key, md5(to_jsonb(whole)::text) as digest from ${schema}.${name} whole`,
      )
      .join(' union all ');
  }
}

/** A connection with no time limit, which waits for a lock and holds it until it ends. */
export async function connectWithLock(url: string, name: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  // A broken connection also fails its query, which is where it is handled.
  client.on('error', () => {});
  await client.connect();
  await client.query("select pg_advisory_lock(hashtext('onedoor'), hashtext($1))", [name]);
  return client;
}
