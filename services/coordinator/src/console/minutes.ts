import { bandOfDuration, type MinuteRow, minuteOf, type RunEnding, type RunRow } from '@onedoor/contracts';
import type { Rows, Table } from '@onedoor/log';

/** One row a commit, however many runs it ends. That spares the charts an index on the runs, and a scan of them. */
export const minutes: Table<MinuteRow> = { name: 'minutes' };

const QUIET: MinuteRow = { completed: 0, failed: 0, cancelled: 0, tokens: 0, cost: 0, durations: {} };

export function countRun(rows: Rows, { queuedAtMs, usage }: RunRow, ending: RunEnding, atMs: number): void {
  const key = String(minuteOf(atMs));
  const before = rows.get(minutes, key) ?? QUIET;
  const band = bandOfDuration(atMs - queuedAtMs);
  const { durations } = before;
  rows.put(minutes, key, {
    ...before,
    [ending]: before[ending] + 1,
    tokens: before.tokens + (usage ? usage.inputTokens + usage.outputTokens : 0),
    cost: before.cost + (usage?.cost ?? 0),
    durations: ending === 'completed' ? { ...durations, [band]: (durations[band] ?? 0) + 1 } : durations,
  });
}
