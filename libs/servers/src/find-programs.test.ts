import { chmod } from 'node:fs/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findPrograms, startNats, startPostgres } from './index.ts';
import { thisDistribution } from './private-apt.ts';
import { query, started, tempDir } from './testing/fixtures.ts';

vi.mock('./installed-programs.ts', async (original) => ({ ...(await original()), installedCopies: () => [] }));
vi.mock('./private-apt.ts', { spy: true });

const isDebian = (await thisDistribution())?.family === 'debian';

async function emptyCache() {
  const cache = await tempDir();
  await chmod(cache, 0o755);
  vi.stubEnv('XDG_CACHE_HOME', cache);
  onTestFinished(() => void vi.unstubAllEnvs());
  return cache;
}

test.runIf(isDebian)('missing servers are downloaded once, though two ask at once, and they run', async () => {
  const cache = await emptyCache();
  const said = [];
  await Promise.all([1, 2].map(() => findPrograms((line) => said.push(line))));
  const dataDir = await tempDir();
  await started(startNats, dataDir, said);
  const { url } = await started(startPostgres, dataDir, said);
  expect(said.map((line) => line.split(' from ')[0]).sort()).toEqual([
    'Downloading Postgres',
    'Downloading nats-server',
  ]);
  const [{ setting }] = await query(url, `select setting from pg_config where name = 'BINDIR'`);
  expect(setting).toContain(cache);
});

test.runIf(process.platform === 'linux')('on another distribution the error names the command to run', async () => {
  vi.mocked(thisDistribution).mockResolvedValue(undefined);
  onTestFinished(() => void vi.mocked(thisDistribution).mockReset());
  const dataDir = await tempDir();
  await expect(started(startNats, dataDir)).rejects.toThrow(/go install.*NATS_URL/);
  await expect(started(startPostgres, dataDir)).rejects.toThrow(/dnf install.*DATABASE_URL/);
});
