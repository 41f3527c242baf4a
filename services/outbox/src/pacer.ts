const MINUTE_MS = 60_000;
/** So that an answer that was turned away is back before the previews are. */
const HEAD_START_MS = 1000;

/** What previews may take of one workspace's rate limits. Final answers never wait for it. */
export class Pacer {
  #pausedUntilMs = 0;
  #openedAtMs: number[] = [];
  /** By interval, since calls that have different limits do not share one. */
  readonly #nextTurnMs = new Map<number, number>();

  giveWay(retryAfterMs: number): void {
    this.#pausedUntilMs = Math.max(this.#pausedUntilMs, Date.now() + retryAfterMs + HEAD_START_MS);
  }

  get isGivingWay(): boolean {
    return Date.now() < this.#pausedUntilMs;
  }

  /** Openings are counted because each commits an answer to being an edit, and edits are scarcer than posts. */
  hasRoom(perMinute: number): boolean {
    this.#openedAtMs = this.#openedAtMs.filter((atMs) => atMs > Date.now() - MINUTE_MS);
    return !this.isGivingWay && this.#openedAtMs.length < perMinute;
  }

  admit(perMinute: number): boolean {
    if (!this.hasRoom(perMinute)) return false;
    this.#openedAtMs.push(Date.now());
    return true;
  }

  /** Books the next turn to update, and gives the time until it. */
  book(intervalMs: number): number {
    const turnMs = Math.max(Date.now(), this.#pausedUntilMs, this.#nextTurnMs.get(intervalMs) ?? 0);
    this.#nextTurnMs.set(intervalMs, turnMs + intervalMs);
    return turnMs - Date.now();
  }
}
