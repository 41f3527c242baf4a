import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPrograms, startPostgres } from '@onedoor/servers';

/** All tests share one Postgres cluster, each in a database of its own. */
export default async function setUp({ provide }) {
  await findPrograms(console.error);
  const dataDir = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
  const postgres = await startPostgres({ dataDir, say: console.error });
  provide('postgresUrl', postgres.url);
  return async () => {
    await postgres.stop();
    await rm(dataDir, { recursive: true });
  };
}
