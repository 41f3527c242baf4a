import { existsSync, readdirSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { type AptSource, type Distribution, ownSources, parseDistribution, sourceList } from './apt-sources.ts';
import { run } from './command.ts';
import { recall } from './remembered.ts';

export type Apt = (program: 'apt-get' | 'apt-cache', ...args: string[]) => Promise<string>;

export interface AptRequest {
  distribution: Distribution;
  /** Another release than the machine's own, from the same mirror. */
  suite?: string;
  choosePackages(apt: Apt): Promise<string[]>;
}

export async function thisDistribution(): Promise<Distribution | undefined> {
  return parseDistribution(await recall('/etc/os-release'));
}

/** Unpacks packages into `folder`, verified by the distribution's keyring, with no root and no change to the system. */
export async function unpackPackages(folder: string, request: AptRequest): Promise<void> {
  const workDir = join(folder, 'apt');
  for (const dir of ['lists', 'cache/archives']) await mkdir(join(workDir, dir, 'partial'), { recursive: true });
  const architecture = (await run('dpkg', ['--print-architecture'])).trim();
  await writeFile(
    join(workDir, 'sources.list'),
    sourceList(await sources(request), request.distribution, architecture),
  );
  // The machine's hooks would refresh or clean its own caches.
  const hooks = ['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success'].map((hook) => `APT::Update::${hook}`);
  const cleared = [...hooks, 'APT::Default-Release', 'AptCli::Hooks'];
  await writeFile(join(workDir, 'apt.conf'), cleared.map((setting) => `#clear ${setting};\n`).join(''));
  const settings = [
    `Dir::Etc::sourcelist=${workDir}/sources.list`,
    'Dir::Etc::sourceparts=-',
    `Dir::State::lists=${workDir}/lists`,
    `Dir::Cache=${workDir}/cache`,
    `Dir::Log=${workDir}`,
    'Dir::Cache::pkgcache=pkgcache.bin',
    'APT::Update::Error-Mode=any',
    'Acquire::Retries=2',
  ].flatMap((setting) => ['-o', setting]);
  const apt: Apt = (program, ...args) => run(program, ['-c', 'apt.conf', ...settings, ...args], { cwd: workDir });

  await apt('apt-get', 'update');
  await apt('apt-get', 'download', ...(await request.choosePackages(apt)));
  for (const name of await readdir(workDir)) {
    if (name.endsWith('.deb')) await run('dpkg-deb', ['-x', join(workDir, name), folder]);
  }
  await rm(workDir, { recursive: true });
}

/** The LD_LIBRARY_PATH for programs that were unpacked into `folder`. */
export function libraryPathIn(folder: string): string | undefined {
  const libraryDirs = ['lib', 'usr/lib']
    .map((dir) => join(folder, dir))
    .filter((dir) => existsSync(dir))
    .flatMap((dir) => readdirSync(dir).flatMap((name) => (name.includes('-linux-') ? [join(dir, name)] : [])));
  return libraryDirs.join(delimiter) || undefined;
}

async function sources({ distribution, suite }: AptRequest): Promise<AptSource[]> {
  const format = '$(REPO_URI) $(RELEASE) $(COMPONENT)';
  const own = ownSources(await run('apt-get', ['indextargets', '--no-release-info', '--format', format]), distribution);
  if (!own[0]) throw new Error(`apt's settings name no mirror of ${distribution.family}`);
  return suite ? [{ uri: own[0].uri, suite }] : own;
}
