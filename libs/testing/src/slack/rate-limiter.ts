export interface Limit {
  /** Calls with the same key share an allowance. */
  key: string;
  perMinute: number;
  /** A minute's worth unless given. */
  burst?: number;
}

/** Token buckets, each held as the time at which it is full again. */
export class RateLimiter {
  readonly #fullAtMs = new Map<string, number>();
  readonly #speed: number;

  constructor(speed: number) {
    this.#speed = speed;
  }

  /** Takes one call from every limit and returns 0, or takes none and returns the seconds for `Retry-After`. */
  admit(limits: Limit[], nowMs: number): number {
    const buckets = limits.map(({ key, perMinute, burst = perMinute }) => {
      const intervalMs = 60_000 / perMinute / this.#speed;
      const debtMs = Math.max(0, (this.#fullAtMs.get(key) ?? 0) - nowMs);
      return { key, fullAtMs: nowMs + debtMs + intervalMs, waitMs: debtMs - (burst - 1) * intervalMs };
    });
    const waitMs = Math.max(...buckets.map((bucket) => bucket.waitMs));
    if (waitMs > 0) return Math.ceil(waitMs / 1000);
    for (const { key, fullAtMs } of buckets) this.#fullAtMs.set(key, fullAtMs);
    return 0;
  }
}
