import { chmod, mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cacheDirs, cached, findCached } from './program-cache.ts';
import { tempDir } from './testing/fixtures.ts';

async function cacheHome() {
  const home = await tempDir();
  vi.stubEnv('XDG_CACHE_HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  return join(home, 'onedoor');
}

test('the cache follows XDG, and does without a home folder', () => {
  expect(cacheDirs({ XDG_CACHE_HOME: '/x', HOME: '/h' }, 7, '/t')).toEqual(['/x/onedoor', '/t/onedoor-cache-7']);
  expect(cacheDirs({ XDG_CACHE_HOME: 'relative', HOME: '/h' }, 7, '/t')[0]).toBe('/h/.cache/onedoor');
  expect(cacheDirs({}, 7, '/t')).toEqual(['/t/onedoor-cache-7']);
});

test('a failed download leaves nothing to be mistaken for the program', async () => {
  const cache = await cacheHome();
  const failing = async (folder) => {
    await writeFile(join(folder, 'half'), '');
    throw new Error('cut off');
  };
  await expect(cached({ name: 'tool' }, failing)).rejects.toThrow('cut off');
  expect(await readdir(cache)).toEqual(['tool.lock']);
});

test('a cache that others can write to is not trusted', async () => {
  const cache = await cacheHome();
  await mkdir(join(cache, 'tool'), { recursive: true, mode: 0o755 });
  expect(await findCached({ name: 'tool' })).toBe(join(cache, 'tool'));
  await chmod(cache, 0o777);
  expect(await findCached({ name: 'tool' })).toBeUndefined();
});
