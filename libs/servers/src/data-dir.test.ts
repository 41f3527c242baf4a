import { chmod, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { lockDataDir, ServerError } from './index.ts';
import { killNine, startParent, tempDir } from './testing/fixtures.ts';

async function locked(dataDir) {
  const lock = await lockDataDir(dataDir);
  onTestFinished(lock.release);
  return lock;
}

test('creates a closed folder, however long its path, for one holder at a time', async () => {
  const dataDir = join(await tempDir(), 'a'.repeat(200), 'b'.repeat(200));
  const lock = await locked(dataDir);
  expect((await stat(dataDir)).mode & 0o777).toBe(0o700);
  await expect(lockDataDir(dataDir)).rejects.toThrow(`Another Onedoor is already using ${dataDir}`);
  await lock.release();
  await locked(dataDir);
});

test('kill -9 frees the lock', async () => {
  const dataDir = await tempDir();
  const { parent } = await startParent(dataDir);
  await expect(lockDataDir(dataDir)).rejects.toThrow(ServerError);
  await killNine(parent);
  await locked(dataDir);
});

test('closes an open folder, but leaves one that all users share alone', async () => {
  const [open, shared] = [await tempDir(), await tempDir()];
  await chmod(open, 0o755);
  await chmod(shared, 0o1777);
  await locked(open);
  await expect(lockDataDir(shared)).rejects.toThrow('shared by all users');
  expect((await stat(open)).mode & 0o7777).toBe(0o700);
  expect((await stat(shared)).mode & 0o7777).toBe(0o1777);
});

test('a file in place of the folder is explained', async () => {
  const file = join(await tempDir(), 'file');
  await writeFile(file, '');
  await expect(lockDataDir(file)).rejects.toThrow(/Cannot use .* as the data folder.*\n.*--data/);
});
