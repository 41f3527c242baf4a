import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { inject } from 'vitest';

export async function withConnection(url, work) {
  const client = new pg.Client(url);
  client.on('error', () => {});
  await client.connect();
  try {
    return await work(async (text, values) => (await client.query(text, values)).rows);
  } finally {
    await client.end();
  }
}

export async function createDatabase() {
  const cluster = inject('postgresUrl');
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await withConnection(cluster, (query) => query(`create database ${name}`));
  return {
    url: cluster.replace(/[^/]*$/, name),
    drop: () => withConnection(cluster, (query) => query(`drop database ${name} with (force)`)),
  };
}

const TABLES = "select tablename from pg_tables where schemaname = 'public' and tablename not like 'kysely%'";
const idle = [];

/** Lends a database with no row in it. They are reused, since making the tables would cost more than most tests. */
export async function withEmptyDatabase(work) {
  const { url } = idle.pop() ?? (await createDatabase());
  await work(url);
  await withConnection(url, async (query) =>
    query((await query(TABLES)).map(({ tablename }) => `delete from ${tablename};`).join('')),
  );
  idle.push({ url });
}

/** Every row of every projection, and the checkpoints, as of one instant. */
export function snapshotOf(url) {
  return withConnection(url, async (query) => {
    const columns = (await query(TABLES)).map(
      ({ tablename }) =>
        `(select coalesce(json_agg(t), '[]') from (select * from ${tablename} order by 1) t) as ${tablename}`,
    );
    return (await query(`select ${columns}`))[0];
  });
}
