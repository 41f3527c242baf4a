import { setTimeout as sleep } from 'node:timers/promises';
import { isPermanent } from '@onedoor/contracts';
import type { Log } from '../connect.ts';
import { EVENTS } from '../streams.ts';

const LOOKS = 4;
const PAUSE_MS = 1000;

/**
 * A replica that has just been elected answers before it has applied all that was acknowledged, so the log can seem
 * to have lost its tail. In a cluster, a finding that would stop the service must therefore hold for a few seconds.
 * A stale answer that looks sound needs no such care: the fence refuses an append that is based on it.
 */
export async function confirmed<Found>(log: Log, look: () => Promise<Found>, signal: AbortSignal): Promise<Found> {
  for (let looks = 1; ; looks++) {
    try {
      return await look();
    } catch (error) {
      if (!isPermanent(error) || looks === LOOKS) throw error;
      if ((await log.manager.streams.info(EVENTS)).config.num_replicas === 1) throw error;
      await sleep(PAUSE_MS, undefined, { signal });
    }
  }
}
