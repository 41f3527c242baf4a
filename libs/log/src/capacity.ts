import type { RunningService } from '@onedoor/contracts';
import type { Log } from './connect.ts';
import { explainFault } from './storage-faults.ts';
import { EVENTS } from './streams.ts';

const CHECK_INTERVAL_MS = 2000;
/** What is left is kept for finishing the work that was acknowledged. */
const FULL_AT = 0.9;

/** A failed write is forgotten after this, or a replica that was taken out of rotation would never come back. */
const FAILURE_MEMORY_MS = 5000;

export interface Door extends RunningService {
  /** Why no new work may be taken in, if so. */
  closedBecause(): string | undefined;
}

/** Closes the door before EVENTS is full. */
export async function watchCapacity(log: Log): Promise<Door> {
  let full = false;
  let outage: string | undefined;
  const check = async (): Promise<void> => {
    try {
      const { config, state } = await log.manager.streams.info(EVENTS);
      full = config.max_bytes > 0 && state.bytes > FULL_AT * config.max_bytes;
      outage = undefined;
    } catch (error) {
      outage = explainFault(error);
    }
  };
  await check();
  const timer = setInterval(check, CHECK_INTERVAL_MS);
  const closedBecause = (): string | undefined => {
    if (!log.isConnected()) return 'NATS is down';
    return full ? 'the log is nearly full; raise storage.size and restart' : undefined;
  };
  return {
    closedBecause,
    health() {
      const failure = log.commands.lastFailure;
      const recent = failure && Date.now() - failure.atMs < FAILURE_MEMORY_MS;
      const cause = closedBecause() ?? outage ?? (recent ? `a write failed (${failure.cause})` : undefined);
      return cause ? { ready: false, state: `down: ${cause}` } : { ready: true, state: 'up' };
    },
    stop: async () => clearInterval(timer),
  };
}
