import { existsSync, readdirSync, rmSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { defineConfig } from 'rolldown';
import { fastSpread } from './scripts/fast-spread.ts';

// The workspaces are inlined. Third-party packages stay outside, as the root's own dependencies.
export default defineConfig({
  input: {
    onedoor: 'cli/src/main.ts',
    worker: 'services/runner/src/worker/main.ts',
    agent: 'libs/agent/src/index.ts',
  },
  platform: 'node',
  external: (id) => !id.startsWith('.') && !id.startsWith('@onedoor/') && !isAbsolute(id),
  output: { dir: 'dist', keepNames: true },
  plugins: [
    fastSpread,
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
