import { chmod, mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type Lock, tryLock } from './file-lock.ts';
import { explain, ServerError } from './server-error.ts';

const STICKY_BIT = 0o1000;

/** Creates the folder, closes it to other local users, and keeps it for this process until `release` or its end. */
export function lockDataDir(dataDir: string): Promise<Lock> {
  return lockPart(dataDir, 'up');
}

/** Each server has a lock too: only its holder may take a running server for a leftover. */
export async function lockPart(dataDir: string, part: string): Promise<Lock> {
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    // Closing a folder like /tmp would break the machine.
    if ((await stat(dataDir)).mode & STICKY_BIT) {
      throw new ServerError(`${dataDir} is shared by all users. Give Onedoor a folder of its own with --data.`);
    }
    await chmod(dataDir, 0o700);
    const lock = await tryLock(join(dataDir, `${part}.lock`));
    if (lock) return lock;
    throw new ServerError(
      `Another Onedoor is already using ${dataDir}. Stop it, or choose another folder with --data.`,
    );
  } catch (error) {
    throw explain(error, `Cannot use ${dataDir} as the data folder`, 'Choose a folder that you own with --data.');
  }
}

/** Marks a folder's servers in the process list. It follows the folder when moved, and differs for a copy. */
export async function dataDirTag(dataDir: string): Promise<string> {
  const { dev, ino } = await stat(dataDir, { bigint: true });
  return `onedoor-${dev}-${ino}`;
}
