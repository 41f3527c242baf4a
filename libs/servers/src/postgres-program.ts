import { dirname, join } from 'node:path';
import { type Distribution, lackingLibraries } from './apt-sources.ts';
import { run } from './command.ts';
import { brewInstall } from './homebrew.ts';
import { binDirsUnder, installedCopies } from './installed-programs.ts';
import { type Account, postgresAccount } from './postgres-account.ts';
import { type Apt, libraryPathIn, thisDistribution, unpackPackages } from './private-apt.ts';
import { type CacheEntry, cached, findCached } from './program-cache.ts';
import { explain } from './server-error.ts';
import type { Say } from './supervisor.ts';

const OLDEST_MAJOR = 15;
const FORMULA = 'postgresql@17';
const FIX =
  `Run "sudo apt-get install postgresql", "sudo dnf install postgresql-server" or "brew install ${FORMULA}", ` +
  `whichever gives this system version ${OLDEST_MAJOR} or later, or set DATABASE_URL to use an existing server.`;

interface Location {
  binDir: string;
  libraryPath: string | undefined;
}

export interface PostgresPrograms extends Location {
  major: number;
}

/** None of our secrets or PG* settings get through. The time zone is spelled so that it needs no tzdata. */
export function postgresEnv({ libraryPath }: Location): NodeJS.ProcessEnv {
  return { PATH: process.env.PATH, LD_LIBRARY_PATH: libraryPath, LC_ALL: 'C', TZ: 'UTC0' };
}

/** Every suitable Postgres on this machine, newest first. One is fetched if there is none. */
export async function findPostgres(say: Say): Promise<PostgresPrograms[]> {
  const account = await postgresAccount();
  const distribution = await thisDistribution();
  const locations = installedCopies('postgres', systemDirs()).map((program) => installedAt(dirname(program)));
  // An earlier download still counts once another version is installed, since data may depend on it.
  const downloaded = distribution && (await findCached(cacheEntry(distribution, account)));
  if (downloaded) locations.push(unpackedAt(downloaded));
  const probes = await Promise.allSettled(locations.map((location) => probe(location, account)));
  const found = probes.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  if (found.length > 0) return found.sort((a, b) => b.major - a.major);
  try {
    if (process.platform === 'darwin') return [await probe(installedAt(await brewInstall(FORMULA, say)), account)];
    if (!distribution) throw new Error('that takes Debian, Ubuntu or macOS');
    return [await probe(unpackedAt(await download(distribution, account, say)), account)];
  } catch (error) {
    throw explain(error, `Postgres ${OLDEST_MAJOR} or later is not installed, and could not be fetched`, FIX);
  }
}

function systemDirs(): string[] {
  return [
    ...binDirsUnder('/usr/lib/postgresql'),
    ...binDirsUnder('/usr', 'pgsql-'),
    ...['/usr/lib', '/opt/homebrew/opt', '/usr/local/opt'].flatMap((parent) => binDirsUnder(parent, 'postgresql')),
    ...binDirsUnder('/Applications/Postgres.app/Contents/Versions'),
    '/usr/local/pgsql/bin',
  ];
}

/** Asks as the account that will run it, which may be unable to reach a copy in root's home. */
async function probe(location: Location, account: Account | undefined): Promise<PostgresPrograms> {
  const options = { cwd: '/', env: postgresEnv(location), ...account };
  const versionOf = (program: string): Promise<string> => run(join(location.binDir, program), ['--version'], options);
  const [version] = await Promise.all([versionOf('postgres'), versionOf('initdb')]);
  const major = Number(/\d+/.exec(version)?.[0]);
  if (!(major >= OLDEST_MAJOR)) throw new Error(`${version.trim()} is too old`);
  return { ...location, major };
}

function installedAt(binDir: string): Location {
  return { binDir, libraryPath: process.env.LD_LIBRARY_PATH };
}

function unpackedAt(folder: string): Location {
  const [binDir = folder] = binDirsUnder(join(folder, 'usr/lib/postgresql'));
  return { binDir, libraryPath: libraryPathIn(folder) };
}

function cacheEntry({ codename }: Distribution, account: Account | undefined): CacheEntry {
  return { name: `postgres-${codename}-${process.arch}`, forOthers: account !== undefined };
}

function download(distribution: Distribution, account: Account | undefined, say: Say): Promise<string> {
  return cached(cacheEntry(distribution, account), async (staging) => {
    say(`Downloading Postgres from this machine's apt mirror. This happens once, and installs nothing.`);
    await unpackPackages(staging, { distribution, choosePackages });
    await probe(unpackedAt(staging), undefined);
  });
}

async function choosePackages(apt: Apt): Promise<string[]> {
  const major = Number(/Depends: postgresql-(\d+)/.exec(await apt('apt-cache', 'depends', 'postgresql'))?.[1]);
  if (!(major >= OLDEST_MAJOR)) throw new Error(`this system's package is too old (${major})`);
  const server = `postgresql-${major}`;
  return [
    server,
    ...lackingLibraries(await apt('apt-get', 'install', '--simulate', '--no-install-recommends', server)),
  ];
}
