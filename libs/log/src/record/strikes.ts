import type { Commit } from '../commit.ts';

const EVENTS_PER_COMMIT = 2 ** 20;

/** An event's place in the log, as one number. Neither an import nor a compaction changes it. */
export function addressOf(sequence: number, index: number): number {
  return sequence * EVENTS_PER_COMMIT + index;
}

/** The first and last address of a stretch of events whose content is erased. */
export type Stretch = [number, number];

/** The events whose content is erased, but still in the log until it is compacted. */
export class Strikes {
  readonly #stretches: Stretch[] = [];

  constructor(stretches: Stretch[]) {
    for (const [first, last] of stretches.toSorted(([a], [b]) => a - b)) {
      const previous = this.#stretches.at(-1);
      if (previous && first <= previous[1]) previous[1] = Math.max(previous[1], last);
      else this.#stretches.push([first, last]);
    }
  }

  has(address: number): boolean {
    return this.#overlaps(address, address);
  }

  applyTo<Struck extends Pick<Commit, 'sequence' | 'events'>>(commit: Struck): Struck {
    if (!this.#touches(commit.sequence)) return commit;
    for (const [index, event] of commit.events.entries()) {
      if (this.has(addressOf(commit.sequence, index))) delete (event as { content?: unknown }).content;
    }
    return commit;
  }

  applyToJson(sequence: number, json: string): string {
    if (!this.#touches(sequence)) return json;
    const commit = JSON.parse(json);
    this.applyTo({ sequence, events: commit.events });
    return JSON.stringify(commit);
  }

  #touches(sequence: number): boolean {
    return this.#overlaps(addressOf(sequence, 0), addressOf(sequence + 1, 0) - 1);
  }

  #overlaps(first: number, last: number): boolean {
    let [low, high] = [0, this.#stretches.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#stretches[middle] as Stretch)[1] < first) low = middle + 1;
      else high = middle;
    }
    return (this.#stretches[low]?.[0] ?? Infinity) <= last;
  }
}
