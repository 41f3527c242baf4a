import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Distribution } from './apt-sources.ts';
import { run } from './command.ts';
import { brewInstall } from './homebrew.ts';
import { installedCopies } from './installed-programs.ts';
import { thisDistribution, unpackPackages } from './private-apt.ts';
import { cached } from './program-cache.ts';
import { explain } from './server-error.ts';
import type { Say } from './supervisor.ts';

/** Earlier versions cannot sync every write, or can lose a stream in a crash. */
const OLDEST_VERSION = '2.10.23';
/** Debian 12's own package is too old, and Debian 13's runs on it. */
const DEBIAN_SUITE = 'trixie';
const SYSTEM_DIRS = ['/usr/local/bin', '/usr/sbin', '/opt/homebrew/bin'];
const FIX =
  'Run "brew install nats-server" or "go install github.com/nats-io/nats-server/v2@latest" and put the program ' +
  'on PATH, or set NATS_URL to use an existing server.';

export function isRecentEnough(versionOutput: string): boolean {
  const version = /\d+\.\d+\.\d+/.exec(versionOutput)?.[0];
  return version !== undefined && version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) >= 0;
}

/** The path of a suitable nats-server, which is fetched if none is installed. */
export async function findNats(say: Say): Promise<string> {
  for (const program of installedCopies('nats-server', SYSTEM_DIRS)) {
    if (isRecentEnough(await run(program, ['--version']).catch(() => ''))) return program;
  }
  try {
    if (process.platform === 'darwin') return await checked(join(await brewInstall('nats-server', say), 'nats-server'));
    const distribution = await thisDistribution();
    if (!distribution) throw new Error('that takes Debian, Ubuntu or macOS');
    return await downloadNats(distribution, say);
  } catch (error) {
    throw explain(error, `nats-server ${OLDEST_VERSION} or later is not installed, and could not be fetched`, FIX);
  }
}

export async function downloadNats(distribution: Distribution, say: Say): Promise<string> {
  const folder = await cached({ name: `nats-server-${distribution.codename}-${process.arch}` }, async (staging) => {
    say(`Downloading nats-server from this machine's apt mirror. This happens once, and installs nothing.`);
    const suite = distribution.family === 'debian' ? DEBIAN_SUITE : undefined;
    await unpackPackages(staging, { distribution, suite, choosePackages: async () => ['nats-server'] });
    await checked(programIn(staging));
  });
  return programIn(folder);
}

function programIn(folder: string): string {
  const inSbin = join(folder, 'usr/sbin/nats-server');
  return existsSync(inSbin) ? inSbin : join(folder, 'usr/bin/nats-server');
}

async function checked(program: string): Promise<string> {
  const version = (await run(program, ['--version'])).trim();
  if (!isRecentEnough(version)) throw new Error(`this system's package is too old (${version})`);
  return program;
}
