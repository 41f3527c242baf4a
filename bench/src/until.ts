import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 100;
export const PATIENCE_MS = 5 * 60_000;

/** Waits until there are exactly this many. */
export async function untilCounted(wanted: number, what: string, count: () => number | Promise<number>): Promise<void> {
  const deadlineMs = Date.now() + PATIENCE_MS;
  for (;;) {
    const found = await count();
    if (found === wanted) return;
    if (Date.now() > deadlineMs) throw new Error(`There are ${found} of ${what}, not ${wanted}.`);
    await sleep(POLL_MS);
  }
}
