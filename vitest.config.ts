import { defineConfig } from 'vitest/config';

/** These take minutes each. `npm run crash`, `npm run cluster` and `npm run soak` run them. */
const LONG = ['tests/*-crash.test.ts', 'tests/cluster.test.ts', 'tests/soak.test.ts'];

export const limits = { testTimeout: 150_000, hookTimeout: 150_000 };

export default defineConfig({
  test: {
    globalSetup: 'tests/support/global-setup.ts',
    // End-to-end tests often wait, so more of them than there are cores can run.
    maxWorkers: process.env.TEST_LONG ? 1 : 3,
    projects: [
      { test: { ...limits, name: 'unit', include: ['{libs,services}/*/src/**/*.test.ts', 'cli/src/**/*.test.ts'] } },
      {
        test: {
          ...limits,
          name: 'e2e',
          include: ['tests/**/*.test.ts'],
          exclude: ['**/node_modules/**', ...(process.env.TEST_LONG ? [] : LONG)],
          // They mock nothing, and loading every service again for each file would take minutes in all.
          isolate: false,
        },
      },
    ],
  },
});
