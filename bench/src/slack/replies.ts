import { CHANNEL } from './workspace.ts';

export interface Post {
  channel: string | null;
  thread: string | null;
  text: string;
}

const excerpt = (text: string): string => JSON.stringify(text.slice(0, 200));

/** The replies that are owed. Each must come once, whole, in its own thread, and in its turn. */
export class Replies {
  postCount = 0;
  readonly #owed = new Map<string | null, { rest: string; arrived(atMs: number): void }[]>();

  /** Of threads. */
  get owedCount(): number {
    return this.#owed.size;
  }

  /** Gives the time at which the last of `text` arrived. */
  expect(thread: string, text: string): Promise<number> {
    const earlier = this.#owed.get(thread) ?? [];
    return new Promise((arrived) => this.#owed.set(thread, [...earlier, { rest: text.trim(), arrived }]));
  }

  /** Throws unless this is a reply that is owed, or the next part of a long one. */
  take({ channel, thread, text }: Post): void {
    this.postCount++;
    const [owed, ...later] = (channel === CHANNEL && this.#owed.get(thread)) || [];
    if (!owed) throw new Error(`a second or misplaced reply came to ${channel}, thread ${thread}: ${excerpt(text)}`);
    const part = text.trim();
    if (!part || !owed.rest.startsWith(part)) {
      throw new Error(`thread ${thread} got ${excerpt(text)} in place of ${excerpt(owed.rest)}`);
    }
    owed.rest = owed.rest.slice(part.length).trimStart();
    if (owed.rest) return;
    if (later.length > 0) this.#owed.set(thread, later);
    else this.#owed.delete(thread);
    owed.arrived(performance.now());
  }
}
