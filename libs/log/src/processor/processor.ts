import { setTimeout as sleep } from 'node:timers/promises';
import { type Health, isPermanent, messageOf, type RunningService } from '@onedoor/contracts';
import { type Database, Lease, migrate } from '@onedoor/db';
import type { Logger } from '@onedoor/telemetry';
import type { Log } from '../connect.ts';
import { HELD_STATE, heldTerm } from '../record/hold.ts';
import { compileByType } from './compile-by-type.ts';
import { Leader } from './leader.ts';
import { RowStore } from './row-store.ts';
import type { Performer, Rules } from './service.ts';
import { takeOver } from './takeover.ts';

const RECOVERY_PAUSE_MS = 200;
/** Each takeover appends a commit, so terms that keep failing at once must not follow each other quickly. */
const MAX_RECOVERY_PAUSE_MS = 5000;
const SHORT_TERM_MS = 1000;
const DRAIN_TIMEOUT_MS = 5000;
const TRIM_INTERVAL_MS = 10 * 60_000;

/** What a stateful service stands on. */
export interface Foundation {
  log: Log;
  db: Database;
  databaseUrl: string;
  logger: Logger;
  /** Called on a fault that no retry can mend. The service has stopped. */
  onFatal(error: Error): void;
  trimIntervalMs?: number;
}

/**
 * Runs a service. There is one recovery path: at start and after any fault, it takes the lease, fences earlier
 * leaders, catches its tables up, and resumes from the recorded positions and the open effects.
 */
export function startProcessor(
  foundation: Foundation,
  given: Rules,
  newPerformer: (term: number) => Performer,
): RunningService {
  const { log, db, databaseUrl, trimIntervalMs = TRIM_INTERVAL_MS } = foundation;
  const rules = { ...given, commands: compileByType(given.commands), events: compileByType(given.events) };
  const logger = foundation.logger.child({ service: rules.name });
  let health: Health = { ready: false, state: 'starting' };
  let stopping = false;
  let term = new AbortController();
  let leader: Leader | undefined;
  let shortTerms = 0;

  const become = (ready: boolean, state: string): void => {
    if (state !== health.state) logger[ready ? 'info' : 'warn'](state);
    health = { ready, state };
  };

  async function serveOneTerm(current: AbortController): Promise<void> {
    const lease = new Lease(databaseUrl, (error) => current.abort(error));
    try {
      await lease.take(rules.name, { signal: current.signal, onStandby: () => become(true, 'standby') });
      await migrate(db);
      const store = new RowStore(lease, rules.name);
      const { head, commandsMaxBytes, ledger } = await takeOver(log, rules, store, current.signal);
      leader = new Leader({
        log,
        ...(ledger.held ? heldTerm(log, rules, current) : { rules, performer: newPerformer(head.sequence) }),
        strikes: ledger.strikes,
        store,
        head,
        commandsMaxBytes,
        trimIntervalMs,
        logger,
      });
      const sinceMs = Date.now();
      await leader
        .lead(current, () => become(true, ledger.held ? HELD_STATE : 'leading'))
        .finally(() => {
          shortTerms = Date.now() - sinceMs < SHORT_TERM_MS ? shortTerms + 1 : 0;
        });
    } finally {
      leader = undefined;
      current.abort();
      lease.release();
    }
  }

  const ended = (async (): Promise<void> => {
    while (!stopping) {
      term = new AbortController();
      try {
        await serveOneTerm(term);
      } catch (error) {
        if (stopping) return;
        become(false, `down: ${messageOf(error)}`);
        if (isPermanent(error)) return foundation.onFatal(error);
        await sleep(Math.min(RECOVERY_PAUSE_MS * 2 ** Math.max(0, shortTerms - 3), MAX_RECOVERY_PAUSE_MS));
      }
    }
  })();

  return {
    health: () => (log.isConnected() ? health : { ready: false, state: 'down: NATS is down' }),
    lagMs: () => leader?.lagMs(),
    async stop() {
      stopping = true;
      const timeLimit = (): Promise<void> => sleep(DRAIN_TIMEOUT_MS, undefined, { ref: false });
      // A drain that fails or runs out of time is only a crash, which loses nothing.
      await Promise.race([leader?.drain().then(() => ended), timeLimit()]).catch(() => {});
      term.abort();
      await Promise.race([ended, timeLimit()]);
    },
  };
}
