import { setTimeout as sleep } from 'node:timers/promises';
import { faultOf } from './faults.ts';

/** Makes a call, waiting as long as each 429 says. A call that was rate-limited did nothing, so repeating it is safe. */
export async function patiently<Value>(call: () => Promise<Value>, signal: AbortSignal): Promise<Value> {
  for (;;) {
    signal.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      const fault = faultOf(error);
      if (fault.kind !== 'rate-limited') throw error;
      await sleep(fault.retryAfterMs, undefined, { signal });
    }
  }
}
