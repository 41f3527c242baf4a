import type { Place, Platforms, Said } from '@onedoor/contracts';
import { LRUCache } from 'lru-cache';

const NAME_LIFETIME_MS = 3600 * 1000;
const FAILURE_LIFETIME_MS = 10_000;

/** Turns the ids in a message into the names that a person sees. */
export class Names {
  readonly #cache: LRUCache<string, string>;

  constructor(platforms: Platforms) {
    this.#cache = new LRUCache({
      max: 50_000,
      ttl: NAME_LIFETIME_MS,
      async fetchMethod(key, _stale, { options }) {
        const [name = '', reference = '', workspace] = key.split(' ');
        const [platform, id] = [platforms(name, workspace || undefined), reference.slice(1)];
        try {
          const found = reference.startsWith('@') ? (await platform?.person(id))?.name : await platform?.roomName(id);
          return reference[0] + (found ?? id);
        } catch {
          // A turn can do without a name.
          options.ttl = FAILURE_LIFETIME_MS;
          return reference;
        }
      },
    });
  }

  async resolve(place: Place | undefined, { text, references = [] }: Said): Promise<string> {
    if (references.length === 0) return text;
    const found = await Promise.all(
      references.map((reference) => this.#cache.fetch(`${place?.platform} ${reference} ${place?.workspace ?? ''}`)),
    );
    return text.replace(/[@#]\w+/g, (token) => found[references.indexOf(token)] ?? token);
  }
}
