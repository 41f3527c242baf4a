import { join } from 'node:path';
import {
  brewInstall,
  cached,
  explain,
  installedCopies,
  lackingLibraries,
  libraryPathIn,
  thisDistribution,
  unpackPackages,
} from '@onedoor/servers';
import type { Place } from './catalog.ts';
import { freePort, type Launch, startProcess } from './process.ts';

const REDIS = 'redis-server';

/** A Redis that syncs every write before it answers. Gives its URL. */
export async function startRedis(place: Place): Promise<string> {
  const found = await findRedis().catch((error) => {
    throw explain(error, `${REDIS} is not installed, and could not be fetched`, 'Install Redis, and put it on PATH.');
  });
  const port = await freePort();
  const settings = { bind: '127.0.0.1', port: String(port), appendonly: 'yes', appendfsync: 'always', save: '' };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
  // On Debian the server is a link to a program that looks at the name that it was called by.
  await startProcess({ title: 'Redis', ...found, argv0: REDIS, args, ready: /Ready to accept connections/ }, place);
  return `redis://127.0.0.1:${port}`;
}

async function findRedis(): Promise<Pick<Launch, 'program' | 'env'>> {
  const [installed] = installedCopies(REDIS, ['/usr/local/bin', '/opt/homebrew/bin']);
  if (installed) return { program: installed, env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH } };
  if (process.platform === 'darwin')
    return { program: join(await brewInstall('redis', console.error), REDIS), env: {} };

  const distribution = await thisDistribution();
  if (!distribution) throw new Error('that takes Debian, Ubuntu or macOS');
  const folder = await cached({ name: `redis-${distribution.codename}-${process.arch}` }, async (staging) => {
    console.error(`  Downloading Redis from this machine's apt mirror. This happens once, and installs nothing.`);
    await unpackPackages(staging, {
      distribution,
      choosePackages: async (apt) => [
        REDIS,
        'redis-tools',
        ...lackingLibraries(await apt('apt-get', 'install', '--simulate', '--no-install-recommends', REDIS)),
      ],
    });
  });
  return { program: join(folder, 'usr/bin', REDIS), env: { LD_LIBRARY_PATH: libraryPathIn(folder) } };
}
