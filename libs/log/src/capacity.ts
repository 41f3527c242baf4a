import type { Log } from './connect.ts';
import { EVENTS } from './streams.ts';

const CHECK_INTERVAL_MS = 2000;
/** What is left is kept for finishing the work that was acknowledged. */
const FULL_AT = 0.9;

export interface Door {
  /** Why no new work may be taken in, if so. */
  closedBecause(): string | undefined;
  stop(): void;
}

/** Closes the door before EVENTS is full. */
export async function watchCapacity(log: Log): Promise<Door> {
  let full = false;
  const check = async (): Promise<void> => {
    const info = await log.manager.streams.info(EVENTS).catch(() => undefined);
    if (info) full = info.config.max_bytes > 0 && info.state.bytes > FULL_AT * info.config.max_bytes;
  };
  await check();
  const timer = setInterval(check, CHECK_INTERVAL_MS);
  return {
    closedBecause() {
      if (!log.isConnected()) return 'NATS is down';
      return full ? 'the log is nearly full; raise storage.size and restart' : undefined;
    },
    stop: () => clearInterval(timer),
  };
}
