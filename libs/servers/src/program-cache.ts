import { existsSync } from 'node:fs';
import { access, chmod, constants, lstat, mkdir, realpath, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Lock, tryLock } from './file-lock.ts';
import { ServerError } from './server-error.ts';
import { buildFolder } from './staging.ts';

const LOCK_POLL_MS = 100;
const LOCK_TIMEOUT_MS = 30 * 60_000;

export interface CacheEntry {
  name: string;
  /** Another account will run the program, so it cannot lie in a closed home folder. */
  forOthers?: boolean;
}

/** Where downloads may be kept, best first. */
export function cacheDirs(env: NodeJS.ProcessEnv, uid: number | undefined, tempDir: string): string[] {
  const own = [env.XDG_CACHE_HOME, env.HOME && join(env.HOME, '.cache')].find((dir) => dir && isAbsolute(dir));
  return [
    ...(own ? [join(own, 'onedoor')] : []),
    ...(uid === 0 ? ['/var/cache/onedoor'] : []),
    join(tempDir, `onedoor-cache-${uid}`),
  ];
}

/** The entry's folder, if it has been downloaded. */
export async function findCached(entry: CacheEntry): Promise<string | undefined> {
  const dir = await usableCacheDir(entry, { create: false });
  return dir && existsSync(join(dir, entry.name)) ? join(dir, entry.name) : undefined;
}

/** The entry's folder, filled first if need be. Of several processes that ask at once, one fills it. */
export async function cached(entry: CacheEntry, fill: (folder: string) => Promise<void>): Promise<string> {
  const dir = await usableCacheDir(entry, { create: true });
  if (!dir) throw new ServerError('There is no folder to keep downloads in. Set XDG_CACHE_HOME to one that you own.');
  const folder = join(dir, entry.name);
  if (existsSync(folder)) return folder;
  const lock = await waitForLock(`${folder}.lock`);
  try {
    if (existsSync(folder)) return folder;
    await buildFolder(folder, async (staging) => {
      await fill(staging);
      await chmod(staging, 0o755);
    });
    return folder;
  } finally {
    await lock.release();
  }
}

async function usableCacheDir(entry: CacheEntry, { create }: { create: boolean }): Promise<string | undefined> {
  const uid = process.getuid?.();
  for (const dir of cacheDirs(process.env, uid, tmpdir())) {
    try {
      if (create && (await mkdir(dir, { recursive: true, mode: 0o755 }))) await chmod(dir, 0o755);
      // We run what we find there, so nobody else may have been able to put it there.
      if ((await lstat(dir)).uid !== uid || (await stat(dir)).mode & 0o022) continue;
      if (entry.forOthers && !(await isOpenToOthers(await realpath(dir)))) continue;
      if (!existsSync(join(dir, entry.name))) await access(dir, constants.W_OK);
      return dir;
    } catch {
      // Missing or read-only: the next may do.
    }
  }
  return undefined;
}

async function isOpenToOthers(dir: string): Promise<boolean> {
  if (!((await stat(dir)).mode & 0o001)) return false;
  return dir === dirname(dir) || isOpenToOthers(dirname(dir));
}

async function waitForLock(file: string): Promise<Lock> {
  for (let waitedMs = 0; waitedMs < LOCK_TIMEOUT_MS; waitedMs += LOCK_POLL_MS) {
    const lock = await tryLock(file);
    if (lock) return lock;
    await sleep(LOCK_POLL_MS);
  }
  throw new ServerError(`Another process's download is stuck and holds ${file}. Stop it and try again.`);
}
