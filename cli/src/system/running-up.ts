import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// What `up` keeps in its data folder for the other commands.

export interface Stores {
  natsUrl: string;
  databaseUrl: string;
  rootKey: string | undefined;
}

export interface RunningUp extends Omit<Stores, 'rootKey'> {
  pid: number;
  url: string;
  /** The config's `url`, if it has one. */
  publicUrl?: string;
  configFile: string;
}

const UP_FILE = 'up.json';
const ROOT_KEY_FILE = 'secret';

/** Whole or not at all, and for this user alone. */
function writePrivately(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

export function readRootKey(dataDir: string): string | undefined {
  const path = join(dataDir, ROOT_KEY_FILE);
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
}

export function makeRootKey(dataDir: string): string {
  const key = randomBytes(32).toString('base64url');
  writePrivately(join(dataDir, ROOT_KEY_FILE), `${key}\n`);
  return key;
}

export function announceUp(dataDir: string, up: RunningUp): void {
  writePrivately(join(dataDir, UP_FILE), JSON.stringify(up));
}

export function withdrawUp(dataDir: string): void {
  rmSync(join(dataDir, UP_FILE), { force: true });
}

export function findRunningUp(dataDir: string): RunningUp | undefined {
  try {
    const up: RunningUp = JSON.parse(readFileSync(join(dataDir, UP_FILE), 'utf8'));
    process.kill(up.pid, 0);
    return up;
  } catch {
    return undefined;
  }
}
