import { setTimeout as sleep } from 'node:timers/promises';
import type { EffectContext } from './service.ts';

const RETRY_MS = 100;

/** An effect that repeats a read until it gives a result. Returns the function that stops it. */
export function untilDone<Result>(
  read: () => Promise<Result | undefined>,
  { finish }: EffectContext<Result>,
): () => void {
  let stopped = false;
  void (async (): Promise<void> => {
    while (!stopped) {
      const result = await read().catch(() => undefined);
      if (result && !stopped) return finish(result);
      await sleep(RETRY_MS);
    }
  })();
  return () => {
    stopped = true;
  };
}
