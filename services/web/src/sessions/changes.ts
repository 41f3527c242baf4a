import { setTimeout as sleep } from 'node:timers/promises';
import { checkpointOf, type Database, versionsOfSessions } from '@onedoor/db';

const POLL_INTERVAL_MS = 50;

export interface Follower {
  sessionId: string;
  afterTurn(): number;
  onChange(): void;
}

/**
 * Tells streams that their sessions changed. One query serves all of them, and runs only while some are open and the
 * coordinator has moved on. So a turn pays nothing for being watchable.
 */
export class SessionChanges {
  readonly #db: Database;
  /** With the version that each was last told of. */
  readonly #followers = new Map<Follower, string>();
  #checkpoint = 0;
  #polling = false;

  constructor(db: Database) {
    this.#db = db;
  }

  follow(follower: Follower): () => void {
    this.#followers.set(follower, '');
    if (!this.#polling) void this.#poll();
    return () => void this.#followers.delete(follower);
  }

  async #poll(): Promise<void> {
    this.#polling = true;
    for (let tookMs = 0; this.#followers.size > 0; ) {
      // However many streams there are, looking takes no more than a fifth of the time.
      await sleep(Math.max(POLL_INTERVAL_MS, 4 * tookMs), undefined, { ref: false });
      const startMs = Date.now();
      // What a failed look missed, the next one finds.
      tookMs = await this.#look().then(
        () => Math.min(Date.now() - startMs, 500),
        () => 0,
      );
    }
    this.#polling = false;
  }

  async #look(): Promise<void> {
    const checkpoint = await checkpointOf(this.#db, 'coordinator');
    if (checkpoint === this.#checkpoint) return;
    const followers = [...this.#followers.keys()];
    const wanted = followers.map((one) => ({ sessionId: one.sessionId, afterTurn: one.afterTurn() }));
    const versions = await versionsOfSessions(this.#db, wanted);
    this.#checkpoint = checkpoint;
    for (const [index, follower] of followers.entries()) {
      const version = versions[index] ?? '';
      if (!this.#followers.has(follower) || this.#followers.get(follower) === version) continue;
      this.#followers.set(follower, version);
      if (version !== '') follower.onChange();
    }
  }
}
