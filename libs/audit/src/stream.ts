import type { Database } from '@onedoor/db';
import { EVENTS, eventSubject, type Log, lastSequence, readLog, readSubject, writerOf } from '@onedoor/log';
import type { StoredCommit } from './commits.ts';
import { type AuditEntry, type AuditFilter, boundsOf, matchesIn, searchAudit } from './search.ts';
import { untilProjected } from './until-projected.ts';

const CHARACTERS_PER_LOOK_UP = 256 * 1024;

type Stores = { log: Log; db: Database };

/** The latest that match, through the commit at `head`, oldest first. */
export async function latestAudit(
  stores: Stores,
  filter: AuditFilter,
  { head, limit }: { head: number; limit: number },
): Promise<AuditEntry[]> {
  let entries: AuditEntry[] = [];
  for (let cursor: string | undefined = `${head + 1}-0`; cursor && entries.length < limit; ) {
    const page = await searchAudit(stores, filter, { cursor, limit: limit - entries.length });
    entries = entries.concat(page.entries);
    cursor = page.nextCursor;
  }
  return entries.reverse();
}

/** All that match, oldest first. With a `head` of Infinity it follows the log until the signal ends it. */
export async function* streamAudit(
  { log, db }: Stores,
  filter: AuditFilter,
  range: { afterSequence: number; head: number },
  signal: AbortSignal,
): AsyncGenerator<AuditEntry> {
  const matches = async (newestFirst: StoredCommit[]): Promise<AuditEntry[]> =>
    (await matchesIn(db, newestFirst, filter, () => true)).reverse();
  const stored = Math.min(range.head, await lastSequence(log));
  const { floor, ceiling } = await boundsOf({ log, db }, filter, stored);

  const page: StoredCommit[] = [];
  let characters = 0;
  for await (const commit of readLog(log, Math.max(range.afterSequence, floor - 1), ceiling)) {
    if (signal.aborted) return;
    page.push(commit);
    characters += commit.json.length;
    if (characters < CHARACTERS_PER_LOOK_UP && commit.sequence < ceiling) continue;
    yield* await matches(page.splice(0).reverse());
    characters = 0;
  }
  if (range.head !== Infinity) return;

  const from = { stream: EVENTS, subject: eventSubject('*'), afterSequence: stored };
  for await (const commit of readSubject(log, from, signal)) {
    // Whose an event is, is read from the tables.
    await untilProjected(db, writerOf(commit.subject), commit.sequence);
    yield* await matches([commit]);
  }
}
