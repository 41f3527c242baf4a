import type { WatchRow } from '@onedoor/contracts';
import type { Rows, Table } from '@onedoor/log';
import type { SliceEvolvers } from '../decision.ts';

export const watches: Table<WatchRow> = {
  name: 'watches',
  columns: ({ asker, status }) => ({ agent_id: asker.agentId, author: asker.person, status }),
  // A check that is running has the last word, even past the expiry.
  dueAtMs: ({ nextAtMs, expiresAtMs }) => (nextAtMs === undefined ? undefined : Math.min(nextAtMs, expiresAtMs)),
};

/** How many active watches each person has. */
export const watchers: Table<{ active: number }> = { name: 'watchers' };

function count(rows: Rows, person: string, change: number): void {
  rows.put(watchers, person, { active: (rows.get(watchers, person)?.active ?? 0) + change });
}

export const watchEvolvers = {
  'watch.set'({ watch, content, atMs }, rows) {
    const progress = { checks: 0, failures: 0, nextAtMs: atMs + watch.everyMs };
    rows.put(watches, watch.watchId, { ...watch, ...content, ...progress, status: 'active' });
    count(rows, watch.asker.person, 1);
  },
  'watch.checking': ({ watchId }, rows) =>
    rows.patch(watches, watchId, { checks: rows.need(watches, watchId).checks + 1, nextAtMs: undefined }),
  'watch.checked'({ watchId, failed, atMs }, rows) {
    const { everyMs, failures } = rows.need(watches, watchId);
    rows.patch(watches, watchId, { nextAtMs: atMs + everyMs, failures: failed ? failures + 1 : 0 });
  },
  'watch.ended'({ watchId, status }, rows) {
    rows.patch(watches, watchId, { status, nextAtMs: undefined });
    count(rows, rows.need(watches, watchId).asker.person, -1);
  },
} satisfies SliceEvolvers;
