import pLimit from 'p-limit';

export const IN_FLIGHT = 200;

/** Does one turn, checks its answer, and gives the milliseconds that it took. */
export type Turn = () => Promise<number>;

/** Keeps `width` turns in flight for as long as `more` says, and gives each one's milliseconds. */
export async function keepInFlight(turn: Turn, width: number, more: (started: number) => boolean): Promise<number[]> {
  const timesMs: number[] = [];
  let started = 0;
  const lane = async (): Promise<void> => {
    while (more(started++)) timesMs.push(await turn());
  };
  await Promise.all(Array.from({ length: width }, lane));
  return timesMs;
}

/** Does the work for each number under `count`, `IN_FLIGHT` at a time, and gives the results in order. */
export function forEachInFlight<Result>(count: number, work: (index: number) => Promise<Result>): Promise<Result[]> {
  return pLimit(IN_FLIGHT).map(Array(count).keys(), work);
}

export const times = (count: number) => (started: number) => started < count;

export function lasting(durationMs: number): () => boolean {
  const endMs = performance.now() + durationMs;
  return () => performance.now() < endMs;
}

/** The time runs until the last turn has ended. */
export async function turnsPerSecond(turn: Turn, durationMs: number): Promise<number> {
  // Not timed: connections close while a system idles, and opening them again is no part of its steady rate.
  await keepInFlight(turn, IN_FLIGHT, times(2 * IN_FLIGHT));
  const startMs = performance.now();
  const { length } = await keepInFlight(turn, IN_FLIGHT, lasting(durationMs));
  return (length * 1000) / (performance.now() - startMs);
}

export async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}
