import { setTimeout as sleep } from 'node:timers/promises';

const POLL_INTERVAL_MS = 20;
/** Lower it to see a failure sooner while debugging. */
const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS ?? 40_000);

/** Gives the first truthy value that `look` finds. An error counts as "not yet", and is reported on a timeout. */
export async function waitFor<Value>(
  look: () => Value | Promise<Value>,
  timeoutMs = PATIENCE_MS,
): Promise<NonNullable<Value>> {
  const deadlineMs = Date.now() + timeoutMs;
  let cause: unknown;
  while (Date.now() < deadlineMs) {
    try {
      const value = await look();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    await sleep(POLL_INTERVAL_MS);
  }
  throw new Error(`Waited ${timeoutMs} ms in vain for: ${look}`, { cause });
}
