import { closeSync, constants, openSync } from 'node:fs';
import { CommandError, run } from './command.ts';
import { hasCode } from './server-error.ts';

export interface Lock {
  release(): Promise<void>;
}

/** macOS locks a file as it opens it. Node has no name for the flag. */
const O_EXLOCK = 0x20;
const FLOCK_CONFLICT_STATUS = 1;

/** Takes a lock that the kernel frees when this process ends, however it ends. Undefined if another holds it. */
export async function tryLock(file: string): Promise<Lock | undefined> {
  let descriptor = process.platform === 'darwin' ? openLocked(file) : await openThenLock(file);
  if (descriptor === undefined) return undefined;
  return {
    async release(): Promise<void> {
      if (descriptor !== undefined) closeSync(descriptor);
      descriptor = undefined;
    },
  };
}

function openLocked(file: string): number | undefined {
  try {
    return openSync(file, constants.O_CREAT | constants.O_RDWR | constants.O_NONBLOCK | O_EXLOCK, 0o600);
  } catch (error) {
    if (hasCode(error, 'EAGAIN')) return undefined;
    throw error;
  }
}

// The lock belongs to the open file, so it outlives flock(1). Programs that we start later do not inherit it.
async function openThenLock(file: string): Promise<number | undefined> {
  const descriptor = openSync(file, 'a', 0o600);
  try {
    await run('flock', ['-n', '3'], { descriptor });
    return descriptor;
  } catch (error) {
    closeSync(descriptor);
    if (error instanceof CommandError && error.status === FLOCK_CONFLICT_STATUS) return undefined;
    throw error;
  }
}
