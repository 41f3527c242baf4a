import { ApiError, type World } from './world.ts';

const PER_SECOND = { write: 1, read: 15, project: 50 };
const PROJECT_BURST = 3000;

/** A space takes one write and 15 reads a second, and the project 3,000 writes a minute. */
export class Quotas {
  readonly #buckets = new Map<string, { tokens: number; atMs: number }>();

  spend({ options }: World, kind: 'write' | 'read', space: string): void {
    if (!options.quotas) return;
    this.#take(`${kind} ${space}`, PER_SECOND[kind], kind === 'write' ? options.burst : PER_SECOND.read);
    if (kind === 'write') this.#take('project', PER_SECOND.project, PROJECT_BURST);
  }

  #take(key: string, perSecond: number, burst: number): void {
    const { tokens: before, atMs } = this.#buckets.get(key) ?? { tokens: burst, atMs: Date.now() };
    const tokens = Math.min(burst, before + ((Date.now() - atMs) * perSecond) / 1000);
    if (tokens < 1) throw new ApiError(429, 'Resource has been exhausted (e.g. check quota).');
    this.#buckets.set(key, { tokens: tokens - 1, atMs: Date.now() });
  }
}
