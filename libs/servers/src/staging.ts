import { mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

// Retries outlast a killed run's program that is still writing there.
const REMOVAL = { recursive: true, force: true, maxRetries: 5 };

/** Makes `folder` appear whole or not at all, and removes interrupted attempts. The caller holds a lock on it. */
export async function buildFolder(folder: string, fill: (staging: string) => Promise<void>): Promise<void> {
  const parent = dirname(folder);
  const prefix = `${basename(folder)}.partial-`;
  for (const name of await readdir(parent)) {
    if (name.startsWith(prefix)) await rm(join(parent, name), REMOVAL);
  }
  const staging = await mkdtemp(join(parent, prefix));
  try {
    await fill(staging);
    await rename(staging, folder);
  } finally {
    await rm(staging, REMOVAL);
  }
}
