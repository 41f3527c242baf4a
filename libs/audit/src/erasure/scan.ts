import {
  addressOf,
  type Log,
  lastSequence,
  parseCommit,
  readLedger,
  readLog,
  type Stretch,
  writerOf,
} from '@onedoor/log';
import type { TrailEvent } from './trail.ts';

const DIGEST = /[0-9a-f]{64}/g;

export interface Located {
  event: TrailEvent;
  writer: string;
  sequence: number;
}

export interface Sieve {
  picks(found: Located): boolean;
  /** It grows whenever `picks` learns what could change an earlier answer. */
  readonly size: number;
}

export interface Found {
  events: number;
  struck: Stretch[];
  /** The stored files that their content names. */
  files: Set<string>;
}

export function digestsIn(json: string): string[] {
  return json.match(DIGEST) ?? [];
}

/** Every event, oldest first, without the content that is already erased. Gives the last commit's sequence. */
export async function eachEvent(
  log: Log,
  visit: (found: Located, address: number) => void,
  afterSequence = 0,
): Promise<number> {
  const { strikes } = await readLedger(log);
  const head = await lastSequence(log);
  for await (const { sequence, subject, json } of readLog(log, afterSequence, head)) {
    const writer = writerOf(subject);
    for (const [index, event] of strikes.applyTo(parseCommit(sequence, json)).events.entries())
      visit({ event, writer, sequence }, addressOf(sequence, index));
  }
  return head;
}

/** Finds the content that is picked. A trail also leads backwards, so the log is read until nothing more is learnt. */
export async function scan(log: Log, sieve: Sieve): Promise<Found> {
  const stored = new Set(await log.files.list('file'));
  for (;;) {
    const before = sieve.size;
    const found: Found = { events: 0, struck: [], files: new Set() };
    let open: Stretch | undefined;
    await eachEvent(log, (located, address) => {
      const [erased, { content }] = [sieve.picks(located), located.event];
      if (content === undefined) return;
      if (!erased) {
        open = undefined;
        return;
      }
      found.events++;
      if (open) open[1] = address;
      else {
        open = [address, address];
        found.struck.push(open);
      }
      for (const digest of digestsIn(JSON.stringify(content))) if (stored.has(digest)) found.files.add(digest);
    });
    if (sieve.size === before) return found;
  }
}
