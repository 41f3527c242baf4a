import { connectWithLock, type Database } from '@onedoor/db';
import {
  type ErasureScope,
  lastSequence,
  type Rebuild,
  readLedger,
  rebuild,
  Strikes,
  unreadCommands,
  writeLedger,
} from '@onedoor/log';
import { digestsIn, eachEvent, type Found, type Located } from './scan.ts';

export interface Stores extends Rebuild {
  db: Database;
}

/** Erasures take turns. Each first finishes one that was interrupted. */
export async function inTurn<Value>(stores: Stores, work: () => Promise<Value>): Promise<Value> {
  const turn = await connectWithLock(stores.databaseUrl, 'erasure');
  try {
    const { unapplied } = await readLedger(stores.log);
    if (unapplied) await apply(stores, await unnamed(stores, unapplied.files, new Strikes([])));
    return await work();
  } finally {
    await turn.end();
  }
}

/** From the order on, no reader of the log sees that content. Gives the number of files that were deleted. */
export async function order(
  stores: Stores,
  scope: ErasureScope,
  { events, struck, files: named }: Found,
): Promise<number> {
  const files = await unnamed(stores, named, new Strikes(struck));
  if (events === 0 && files.length === 0) return 0;
  await writeLedger(stores.log, { type: 'erasure.ordered', ...scope, events, struck, files });
  await apply(stores, files);
  return files.length;
}

/** The tables are rebuilt, so none of them needs to know how to erase. */
async function apply(stores: Stores, files: string[]): Promise<void> {
  for (const digest of files) await stores.log.files.delete(digest);
  await rebuild(stores);
  await writeLedger(stores.log, { type: 'erasure.applied' });
}

/** The same bytes are stored once, so a file stays while an unread command or any other content names it. */
async function unnamed({ log, rules }: Stores, digests: Iterable<string>, about: Strikes): Promise<string[]> {
  const left = new Set(digests);
  if (left.size === 0) return [];
  const keep = (json: string): void => {
    for (const digest of digestsIn(json)) left.delete(digest);
  };
  const visit = ({ event: { content } }: Located, address: number): void => {
    if (content !== undefined && !about.has(address)) keep(JSON.stringify(content));
  };
  // The long read comes first, so that a file which is named meanwhile is found by the two short ones.
  const head = await lastSequence(log);
  await eachEvent(log, { head }, visit);
  const writers = rules.map(({ name }) => name);
  for await (const { json } of unreadCommands(log, writers)) keep(json);
  await eachEvent(log, { afterSequence: head, head: await lastSequence(log) }, visit);
  return [...left];
}
