import { Draft, decideBatch } from '@onedoor/log';
import { applyEvent } from '../../libs/log/src/processor/outcomes.ts';

/** An id comes from its input's number, and not from its place in a commit, so that any batching gives the same ids. */
function withSteadyIds(rules) {
  return {
    ...rules,
    decide(input, decision) {
      let made = 0;
      const newId = (prefix) => `${prefix}_${input.number}x${made++}`;
      return rules.decide(input, { ...decision, newId, random: () => 0.5 });
    },
  };
}

/** A service's real rules, with its log and its tables in memory. Rows are stored as JSON, behind a cache. */
export class MemoryService {
  /** As JSON. */
  events = [];
  #stored = new Map();
  #cache = new Map();

  constructor(rules) {
    this.rules = withSteadyIds(rules);
  }

  /** One commit. Throws if an entry cannot be decided. */
  decide(entries, nowMs) {
    const decided = this.#change((draft) => decideBatch(this.rules, entries, { id: 'c', nowMs }, draft));
    if (decided.failure) {
      const { entry, error } = decided.failure;
      throw new Error(`Cannot decide ${JSON.stringify(entry.input).slice(0, 1000)}`, { cause: error });
    }
    this.events.push(...decided.eventsAsJson);
    return decided;
  }

  restart() {
    this.#cache.clear();
  }

  /** A restart on an empty database. */
  rebuild() {
    this.#stored.clear();
    this.restart();
    this.#change((draft) => {
      for (const json of this.events) applyEvent(this.rules, JSON.parse(json), draft);
    });
    this.restart();
  }

  /** Every `{ table, key, row }`. */
  get records() {
    return [...this.#stored.values()];
  }

  rows(name) {
    return this.records.filter(({ table }) => table.name === name).map(({ row }) => row);
  }

  snapshot() {
    return Object.fromEntries([...this.#stored].map(([id, { row }]) => [id, row]));
  }

  /** As the real store does, it runs the work again until no guess that a row is absent was wrong. */
  #change(work) {
    for (;;) {
      const draft = new Draft((table, key) => this.#cache.get(`${table.name} ${key}`));
      const value = work(draft);
      const missed = draft.guesses.map(({ table, key }) => `${table.name} ${key}`).filter((id) => this.#stored.has(id));
      for (const id of missed) this.#cache.set(id, this.#stored.get(id).row);
      if (missed.length > 0) continue;
      for (const { table, key, row } of draft.changes) {
        const id = `${table.name} ${key}`;
        this.#cache.set(id, row);
        if (row === null) this.#stored.delete(id);
        else this.#stored.set(id, { table, key, row: JSON.parse(JSON.stringify(row)) });
      }
      return value;
    }
  }
}
