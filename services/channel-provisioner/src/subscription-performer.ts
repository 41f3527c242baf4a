import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, type Platform, type Platforms } from '@onedoor/contracts';
import type { Foundation, Performer } from '@onedoor/log';
import pLimit from 'p-limit';
import type { PresencePolicy } from './presence-performer.ts';
import type { SubscriptionEffect, SubscriptionResult, SubscriptionRow } from './subscriptions.ts';
import { catchUp } from './survey.ts';

const FIRST_PAUSE_MS = 500;
const MAX_PAUSE_MS = 10 * 60_000;
/** How soon it is noticed that the config now allows subscriptions. */
const CONFIG_POLL_MS = 5000;
const AT_ONCE = 4;

export function newSubscriptionPerformer(
  foundation: Pick<Foundation, 'log' | 'db' | 'logger'>,
  platforms: Platforms,
  policy: PresencePolicy,
): Performer<SubscriptionEffect, SubscriptionResult> {
  const fewAtOnce = pLimit(AT_ONCE);
  let lastProblem: string | undefined;

  async function keep(
    { subscriptions, presence }: Platform,
    { platform, room, heardUntilMs }: SubscriptionRow,
    mayHaveGap: boolean,
    signal: AbortSignal,
  ): Promise<SubscriptionResult['kept']> {
    const kept = await subscriptions?.keep(room, signal);
    const [keptAtMs, maxAgeMs] = [Date.now(), policy.catchUpAgeMs()];
    if (presence && maxAgeMs !== undefined && (mayHaveGap || kept?.isNew)) {
      const sinceMs = Math.max(heardUntilMs, keptAtMs - maxAgeMs);
      const rooms = [{ room, kind: 'room', shared: false } as const];
      await catchUp(foundation, { platform, presence, rooms, sinceMs }, new Set(), signal);
    }
    return kept && { name: kept.name, expiresAtMs: kept.expiresAtMs, keptAtMs };
  }

  async function perform(
    row: SubscriptionRow,
    resumed: boolean,
    signal: AbortSignal,
  ): Promise<SubscriptionResult['kept']> {
    for (let failures = 0; ; ) {
      const platform = platforms(row.platform);
      try {
        if (row.task === 'end') return void (row.name && (await platform?.subscriptions?.end(row.name, signal)));
        // An earlier try may have made it anew, and failed before the gap was read.
        const mayHaveGap = row.hasGap || resumed || failures > 0;
        if (platform?.subscriptions) return await fewAtOnce(keep, platform, row, mayHaveGap, signal);
      } catch (error) {
        signal.throwIfAborted();
        const problem = `Only mentions are heard in some rooms. ${messageOf(error)}`;
        if (problem !== lastProblem) foundation.logger.warn({ platform: row.platform, room: row.room }, problem);
        lastProblem = problem;
        failures++;
      }
      const pauseMs = failures > 0 ? Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), MAX_PAUSE_MS) : CONFIG_POLL_MS;
      await sleep(pauseMs, undefined, { signal });
    }
  }

  return {
    start(effect, { finish, resumed }) {
      const aborter = new AbortController();
      const { signal } = aborter;
      // It fails only when it is stopped.
      perform(effect.row, resumed, signal).then(
        (kept) => signal.aborted || finish({ ...effect, kept }),
        () => {},
      );
      return () => aborter.abort();
    },
  };
}
