import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPrograms, startPostgres } from '@onedoor/servers';
import { IN_CONTAINERS, startPostgresContainer } from './containers.ts';

/** All tests share one Postgres cluster, each in a database of its own. */
export default async function setUp({ provide }) {
  if (!IN_CONTAINERS) await findPrograms(console.error);
  const dataDir = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
  const postgres = await (IN_CONTAINERS ? startPostgresContainer() : startPostgres({ dataDir, say: console.error }));
  provide('postgresUrl', postgres.url);
  return async () => {
    await postgres.stop();
    await rm(dataDir, { recursive: true });
  };
}
