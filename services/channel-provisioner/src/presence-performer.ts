import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, type Platforms, type PresenceRow } from '@onedoor/contracts';
import { type Foundation, type Performer, readLedger } from '@onedoor/log';
import pLimit from 'p-limit';
import type { PresenceResult } from './presence.ts';
import type { PresenceEffect } from './presence-tables.ts';
import { catchUp, relistRooms } from './survey.ts';

const FIRST_PAUSE_MS = 500;
const MAX_PAUSE_MS = 5 * 60_000;

export interface PresencePolicy {
  /** How far back a catch-up reads. Undefined when it is switched off. */
  catchUpAgeMs(): number | undefined;
  /** Deletes a workspace's token, unless it was installed again since. */
  forget(platform: string, workspace: string, endedAtMs: number): Promise<void>;
}

export function newPresencePerformer(
  foundation: Pick<Foundation, 'log' | 'db' | 'logger'>,
  platforms: Platforms,
  policy: PresencePolicy,
): Performer<PresenceEffect, PresenceResult> {
  async function survey(row: PresenceRow, done: Set<string>, signal: AbortSignal): Promise<void> {
    const { platform, workspace } = row;
    const presence = platforms(platform, workspace)?.presence;
    if (!presence) throw new Error('there is no token for it');
    const listedAtMs = Date.now();
    const rooms = await presence.rooms(signal);
    await relistRooms(foundation, row, rooms, listedAtMs);
    const [missedSinceMs, maxAgeMs] = [row.survey?.missedSinceMs, policy.catchUpAgeMs()];
    if (missedSinceMs === undefined || maxAgeMs === undefined) return;
    // What was said before a restore may have been answered by the system that the backup came from.
    const { restoredAtMs = 0 } = await readLedger(foundation.log);
    const sinceMs = Math.max(missedSinceMs, listedAtMs - maxAgeMs, restoredAtMs);
    await catchUp(foundation, { platform, presence, rooms, sinceMs }, done, signal);
  }

  async function forget(row: PresenceRow): Promise<void> {
    const { platform, workspace = '', endedAtMs = 0 } = row;
    foundation.logger.warn({ platform, workspace }, 'The app was removed from a workspace.');
    await policy.forget(platform, workspace, endedAtMs);
    await relistRooms(foundation, row, [], Date.now());
  }

  // One at a time, since a thousand new rooms would otherwise ask for their names at once.
  const inLine = pLimit(1);
  async function perform(effect: PresenceEffect, done: Set<string>, signal: AbortSignal): Promise<string | undefined> {
    if (effect.kind !== 'name') {
      await (effect.kind === 'survey' ? survey(effect.row, done, signal) : forget(effect.row));
      return undefined;
    }
    const { platform, workspace, room } = effect.row;
    return inLine(() => (signal.aborted ? undefined : platforms(platform, workspace)?.roomName(room)));
  }

  return {
    start(effect, { finish }) {
      const aborter = new AbortController();
      const { signal } = aborter;
      const roomsDone = new Set<string>();
      void (async (): Promise<void> => {
        for (let failures = 0; !signal.aborted; failures++) {
          try {
            const name = await perform(effect, roomsDone, signal);
            if (!signal.aborted) finish({ kind: 'presence', effect, name });
            return;
          } catch (error) {
            const { platform, workspace } = effect.row;
            if (failures === 2 && !signal.aborted) {
              const message = `Cannot read the rooms that the bot is in (${messageOf(error)}). "onedoor doctor" names the fix.`;
              foundation.logger.warn({ platform, workspace, task: effect.kind }, message);
            }
            await sleep(Math.min(FIRST_PAUSE_MS * 2 ** failures, MAX_PAUSE_MS), undefined, { signal }).catch(() => {});
          }
        }
      })();
      return () => aborter.abort();
    },
  };
}
