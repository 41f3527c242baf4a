import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

// The application's own data: a JSON file for each agent. Changes are synchronous, so that they do not interleave.

export interface Listing {
  id: string;
  title: string;
  euros: number;
  postedAtMs: number;
  state: 'queued' | 'live' | 'expired';
}

export interface Market {
  listings: Listing[];
  metrics?: { live: number; medianEuros: number | undefined; takenAt: string };
}

export interface Board {
  wants: { words: string; leads: string[] }[];
  ideas: string[];
}

const FOLDER = new URL('data/', import.meta.url);

function collection<Value>(kind: string, empty: () => Value) {
  const fileOf = (id: string, ending = 'json'): URL => new URL(`${kind}-${encodeURIComponent(id)}.${ending}`, FOLDER);
  const read = (id: string): Value => (existsSync(fileOf(id)) ? JSON.parse(readFileSync(fileOf(id), 'utf8')) : empty());
  const change = <Result>(id: string, work: (value: Value) => Result): Result => {
    const value = read(id);
    const result = work(value);
    mkdirSync(FOLDER, { recursive: true });
    writeFileSync(fileOf(id, 'new'), JSON.stringify(value));
    renameSync(fileOf(id, 'new'), fileOf(id));
    return result;
  };
  return { read, change };
}

export const markets = collection<Market>('market', () => ({ listings: [] }));
export const boards = collection<Board>('board', () => ({ wants: [], ideas: [] }));

export function inState({ listings }: Market, state: Listing['state']): Listing[] {
  return listings.filter((listing) => listing.state === state);
}
