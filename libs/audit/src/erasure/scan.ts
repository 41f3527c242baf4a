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

/** The events of these commits, oldest first, without the content that is already erased. */
export async function eachEvent(
  log: Log,
  { afterSequence = 0, head }: { afterSequence?: number; head: number },
  visit: (found: Located, address: number) => void,
): Promise<void> {
  const { strikes } = await readLedger(log);
  for await (const { sequence, subject, json } of readLog(log, afterSequence, head)) {
    const writer = writerOf(subject);
    for (const [index, event] of strikes.applyTo(parseCommit(sequence, json)).events.entries())
      visit({ event, writer, sequence }, addressOf(sequence, index));
  }
}

/** Finds the content that is picked. A trail also leads backwards, so the log is read until nothing more is learnt. */
export async function scan(log: Log, sieve: Sieve): Promise<Found> {
  const stored = new Set(await log.files.list('file'));
  // The same commits each time, or a busy log would always have more to learn from.
  const head = await lastSequence(log);
  for (;;) {
    const before = sieve.size;
    const found: Found = { events: 0, struck: [], files: new Set() };
    let open: Stretch | undefined;
    await eachEvent(log, { head }, (located, address) => {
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
