import { setTimeout as sleep } from 'node:timers/promises';
import { isPermanent } from '@onedoor/contracts';

const FIRST_PAUSE_MS = 2;
const MAX_PAUSE_MS = 500;

/** Waits out an outage: repeats the work until it succeeds, fails for good, or is no longer wanted. */
export async function persist<Value>(work: () => Promise<Value>, isWanted: () => boolean): Promise<Value> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
    try {
      return await work();
    } catch (error) {
      if (isPermanent(error) || !isWanted()) throw error;
      await sleep(pauseMs);
    }
  }
}
