import { messageOf, type RunningService } from '@onedoor/contracts';
import { readLedger } from '@onedoor/log';
import type { Setting } from './setting.ts';

const CHECK_INTERVAL_MS = 1000;
const MAX_INTERVAL_MS = 24 * 3600_000;
const RETRY_MS = 60_000;
/** Text outlives the setting by at most this share of it. */
const OVERSTAY = 0.1;

/** Applies `retention` beside the coordinator while that leads, and finishes an erasure that was interrupted. */
export function withRetention(setting: Setting, coordinator: RunningService): RunningService {
  const { log, db, databaseUrl, logger, config } = setting;
  let sweptAtMs = 0;
  let notBeforeMs = 0;

  async function sweep(retentionMs: number | undefined): Promise<void> {
    if (retentionMs === undefined && !(await readLedger(log)).unapplied) return;
    const [{ expire, inTurn }, { RULES }] = await Promise.all([import('@onedoor/audit'), import('./rules.ts')]);
    const stores = { log, db, databaseUrl, rules: RULES };
    if (retentionMs === undefined) return inTurn(stores, async () => {});
    const erased = await expire(stores, Date.now() - retentionMs);
    if (erased.events > 0) logger.info(erased, 'Erased what has passed its retention');
  }

  async function sweepIfDue(): Promise<void> {
    const { retention } = config();
    const intervalMs = Math.min(OVERSTAY * (retention ?? Infinity), MAX_INTERVAL_MS);
    if (coordinator.health().state !== 'leading' || Date.now() < Math.max(notBeforeMs, sweptAtMs + intervalMs)) return;
    notBeforeMs = Infinity;
    try {
      await sweep(retention);
      [sweptAtMs, notBeforeMs] = [Date.now(), 0];
    } catch (error) {
      logger.warn(`Cannot erase now (${messageOf(error)}). It is tried again in a minute.`);
      notBeforeMs = Date.now() + RETRY_MS;
    }
  }

  const timer = setInterval(sweepIfDue, CHECK_INTERVAL_MS);
  return {
    ...coordinator,
    stop() {
      clearInterval(timer);
      return coordinator.stop();
    },
  };
}
