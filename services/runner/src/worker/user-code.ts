import { resolve } from 'node:path';
import { messageOf, OnedoorError } from '@onedoor/contracts';
import type { Jiti } from 'jiti';

type Exports = Record<string, unknown>;

const loaded = new Map<string, Promise<Exports>>();
let loader: Promise<Jiti> | undefined;

async function newLoader(): Promise<Jiti> {
  const [{ createJiti }, library] = await Promise.all([import('jiti'), import('@onedoor/agent')]);
  // `onedoor/agent` works with nothing installed beside the file. No cache on disk, which other users could write to.
  return createJiti(import.meta.url, {
    virtualModules: { 'onedoor/agent': library },
    fsCache: false,
    interopDefault: false,
  });
}

/** Loads a user's JavaScript or TypeScript, once for each worker. */
export function loadUserCode(baseDir: string, path: string): Promise<Exports> {
  const key = `${baseDir}\0${path}`;
  let exports = loaded.get(key);
  if (!exports) {
    loader ??= newLoader();
    exports = loader
      .then((jiti) => jiti.import<Exports>(resolve(baseDir, path)))
      .catch((error) => {
        loaded.delete(key);
        throw new OnedoorError('agent.unloadable', `Cannot load ${path}: ${messageOf(error)}`);
      });
    loaded.set(key, exports);
  }
  return exports;
}
