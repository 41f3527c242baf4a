import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPrograms, startPostgres } from '@onedoor/servers';
import pg from 'pg';
import { IN_CONTAINERS, startPostgresContainer } from './containers.ts';

/** All tests share one Postgres cluster, each in a database of its own. */
export default async function setUp({ provide }) {
  if (!IN_CONTAINERS) await findPrograms(console.error);
  const dataDir = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
  const postgres = await (IN_CONTAINERS ? startPostgresContainer() : startPostgres({ dataDir, say: console.error }));
  // Nothing kills this cluster, and syncing it would take most of the time of making and dropping databases.
  const client = new pg.Client(postgres.url);
  await client.connect();
  for (const setting of ['fsync', 'full_page_writes', 'autovacuum'])
    await client.query(`alter system set ${setting} = off`);
  await client.query('select pg_reload_conf()');
  await client.end();
  provide('postgresUrl', postgres.url);
  return async () => {
    await postgres.stop();
    await rm(dataDir, { recursive: true });
  };
}
