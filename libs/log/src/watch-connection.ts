import type { Connection } from '@onedoor/contracts';
import type { Log } from './connect.ts';
import { CONNECTION_REPORT_INTERVAL_MS, CONNECTION_STALE_MS } from './connections.ts';

export interface WatchedConnection {
  platform: string;
  /** Undefined while the platform is not in the config. */
  state(): Pick<Connection, 'via' | 'cause'> | undefined;
  /** One entry for each workspace that we are in. */
  workspaces(): { workspace?: string; installedAtMs?: number }[];
}

export interface ConnectionWatch {
  report(): Promise<void>;
  /** Something may have been lost since the last report. */
  noteGap(): void;
  stop(): Promise<void>;
}

/**
 * For an ingress: reports its state, and asks for a catch-up after each gap. The time at which we last heard the
 * platform moves on only once that request is stored, so that a crash in between loses no gap.
 */
export function watchConnection(log: Log, { platform, state, workspaces }: WatchedConnection): ConnectionWatch {
  let heardAtMs: number | undefined;
  let hasGap = true;
  let reports = Promise.resolve();

  async function report(stopping: boolean): Promise<void> {
    const current = state();
    const nowMs = Date.now();
    const cause = stopping ? 'its ingress has stopped' : current?.cause;
    if (!current) {
      hasGap = true;
      return;
    }
    // A long pause between reports means that this process was frozen, or its machine asleep.
    if (!cause && (hasGap || nowMs - (heardAtMs ?? 0) > CONNECTION_STALE_MS)) {
      hasGap = false;
      const deafSinceMs = heardAtMs ?? (await log.connections.get(platform))?.lastUpAtMs;
      const body = { type: 'presence.resume', platform, atMs: nowMs, deafSinceMs } as const;
      await Promise.all(
        workspaces().map((where) => log.commands.store('channel-provisioner', { body: { ...body, ...where } })),
      );
    }
    await log.connections.report({ platform, via: current.via, up: !cause, cause, checkedAtMs: nowMs });
    if (!cause) heardAtMs = nowMs;
  }

  function enqueue(stopping: boolean): Promise<void> {
    reports = reports.then(async () => {
      if (log.isConnected()) await report(stopping).catch(() => (hasGap = true));
      else hasGap = true;
    });
    return reports;
  }

  const timer = setInterval(enqueue, CONNECTION_REPORT_INTERVAL_MS, false);
  return {
    report: () => enqueue(false),
    noteGap() {
      hasGap = true;
    },
    stop() {
      clearInterval(timer);
      return enqueue(true);
    },
  };
}
