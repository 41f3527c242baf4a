import { setTimeout as sleep } from 'node:timers/promises';

/** npm passes on a Ctrl-C that the terminal has delivered too, so one press can arrive twice. */
const SAME_PRESS_MS = 1000;
const CLEAN_UP_TIMEOUT_MS = 15_000;

export interface Lifetime {
  /** What is deferred is undone in reverse order, however the work ends. */
  defer(cleanUp: () => unknown): void;
  fail(error: unknown): void;
  isEnding(): boolean;
}

/** Starts a long-running process, and cleans up after a signal or a fatal error, even in the middle of starting. */
export async function runUntilStopped(
  start: (lifetime: Lifetime) => Promise<void>,
  onSignal: () => void,
): Promise<void> {
  const cleanUps: (() => unknown)[] = [];
  let endingSinceMs: number | undefined;
  try {
    await new Promise<void>((stop, fail) => {
      for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
        process.on(signal, () => {
          if (endingSinceMs === undefined) onSignal();
          else if (signal === 'SIGINT' && Date.now() - endingSinceMs > SAME_PRESS_MS) process.exit(130);
          endingSinceMs ??= Date.now();
          stop();
        });
      }
      // A closed terminal or pipe must not cut the clean-up short.
      for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
      start({ defer: (cleanUp) => cleanUps.push(cleanUp), fail, isEnding: () => endingSinceMs !== undefined }).catch(
        fail,
      );
    });
  } finally {
    endingSinceMs ??= Date.now();
    for (let cleanUp = cleanUps.pop(); cleanUp; cleanUp = cleanUps.pop()) {
      // One that fails or hangs must not leave the others undone.
      await Promise.race([Promise.resolve().then(cleanUp), sleep(CLEAN_UP_TIMEOUT_MS)]).catch(() => {});
    }
  }
}
