import type { ServiceName } from '@onedoor/contracts';
import { addressOf, type Log, lastSequence, parseCommit, readLedger, readLog, type Stretch } from '@onedoor/log';
import type { Trail, TrailEvent } from './trail.ts';

const DIGEST = /[0-9a-f]{64}/g;

export interface Located {
  event: TrailEvent;
  writer: ServiceName;
  sequence: number;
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

/** Every event, oldest first, without the content that is already erased. */
export async function eachEvent(log: Log, visit: (found: Located, address: number) => void): Promise<void> {
  const { strikes } = await readLedger(log);
  for await (const { sequence, subject, json } of readLog(log, 0, await lastSequence(log))) {
    const writer = subject.slice(subject.lastIndexOf('.') + 1) as ServiceName;
    for (const [index, event] of strikes.applyTo(parseCommit(sequence, json)).events.entries())
      visit({ event, writer, sequence }, addressOf(sequence, index));
  }
}

/** Finds the content that `erases` picks. A trail also leads backwards, so the log is read until it grows no more. */
export async function scan(log: Log, trail: Trail, erases: (found: Located) => boolean): Promise<Found> {
  const stored = new Set(await log.files.list('file'));
  for (;;) {
    const before = trail.ids.size;
    const found: Found = { events: 0, struck: [], files: new Set() };
    let open: Stretch | undefined;
    await eachEvent(log, (located, address) => {
      const [erased, { content }] = [erases(located), located.event];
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
    if (trail.ids.size === before) return found;
  }
}
