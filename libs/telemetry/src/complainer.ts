import type { Logger } from './logger.ts';

const INTERVAL_MS = 10_000;
const MAX_PER_INTERVAL = 20;

/** Logs why requests were turned away, on a route that anyone can reach, and so must not be able to flood the log. */
export function complainer(logger: Logger): (status: number, reason: string) => void {
  const said = new Set<string>();
  let sinceMs = 0;
  return (status, reason) => {
    if (Date.now() - sinceMs > INTERVAL_MS) {
      sinceMs = Date.now();
      said.clear();
    }
    if (said.has(reason) || said.size >= MAX_PER_INTERVAL) return;
    said.add(reason);
    logger.warn({ status }, reason);
  };
}
