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

/** Every row of every projection, and the checkpoints, as of one instant. */
export function snapshotOf(url) {
  return withConnection(url, async (query) => {
    await query('begin isolation level repeatable read');
    const snapshot = {};
    const tables = await query(
      "select tablename from pg_tables where schemaname = 'public' and tablename not like 'kysely%'",
    );
    for (const { tablename } of tables) snapshot[tablename] = await query(`select * from ${tablename} order by 1`);
    return snapshot;
  });
}
