import { existsSync, readdirSync, rmSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { defineConfig } from 'rolldown';
import { fastSpread } from './scripts/fast-spread.ts';
import { inlinedLicences, isInlined } from './scripts/inlined-packages.ts';

// The workspaces and a few packages are inlined. The others stay outside, as the root's own dependencies.
export default defineConfig({
  input: {
    onedoor: 'cli/src/main.ts',
    worker: 'services/runner/src/worker/main.ts',
    agent: 'libs/agent/src/index.ts',
  },
  platform: 'node',
  external: (id) => !id.startsWith('.') && !id.startsWith('@onedoor/') && !isAbsolute(id) && !isInlined(id),
  output: { dir: 'dist', keepNames: true },
  plugins: [
    fastSpread,
    inlinedLicences,
    {
      // `cleanDir` would take dist/console too, which another task builds.
      name: 'remove-old-chunks',
      generateBundle() {
        for (const name of existsSync('dist') ? readdirSync('dist') : [])
          if (name.endsWith('.js')) rmSync(`dist/${name}`);
      },
    },
  ],
});
