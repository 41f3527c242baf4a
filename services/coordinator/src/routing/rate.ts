import type { RateRow } from './tables.ts';

const WINDOW_SECONDS = 60;
/** Two windows, so that a message that Slack retried a minute late still finds its own. */
const REMEMBERED_SECONDS = 2 * WINDOW_SECONDS;

const secondOf = (timeMs: number): number => Math.floor(timeMs / 1000);

/** Counted by the message's own time, so that a backlog that arrives at once is not refused. */
export function runsInMinuteBefore(rate: RateRow | undefined, sentAtMs: number): number {
  const end = secondOf(sentAtMs);
  let runs = 0;
  for (const [second, count] of rate?.seconds ?? []) if (second <= end && second > end - WINDOW_SECONDS) runs += count;
  return runs;
}

export function withRunAt(rate: RateRow | undefined, sentAtMs: number): RateRow {
  const second = secondOf(sentAtMs);
  const seconds = rate?.seconds ?? [];
  const count = seconds.find((entry) => entry[0] === second)?.[1] ?? 0;
  const others = seconds.filter((entry) => entry[0] !== second).slice(1 - REMEMBERED_SECONDS);
  return { seconds: [...others, [second, count + 1]] };
}
