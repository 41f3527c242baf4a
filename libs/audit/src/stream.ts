import { setTimeout as sleep } from 'node:timers/promises';
import { checkpointOf, type Database } from '@onedoor/db';
import { EVENTS, eventSubject, type Log, lastSequence, readLog, readSubject } from '@onedoor/log';
import type { StoredCommit } from './commits.ts';
import { type AuditEntry, type AuditFilter, boundsOf, matchesIn, searchAudit } from './search.ts';

const CHARACTERS_PER_LOOK_UP = 256 * 1024;
const PROJECTION_POLL_MS = 20;
const PROJECTION_PATIENCE_MS = 1000;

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
    await untilProjected(db, commit);
    yield* await matches([commit]);
  }
}

/** Whose an event is, is read from the tables, which follow the log by a moment. */
async function untilProjected(
  db: Database,
  { subject, sequence }: { subject: string; sequence: number },
): Promise<void> {
  const writer = subject.slice(subject.lastIndexOf('.') + 1);
  if (writer === 'ledger') return;
  const deadlineMs = Date.now() + PROJECTION_PATIENCE_MS;
  while ((await checkpointOf(db, writer)) < sequence && Date.now() < deadlineMs) await sleep(PROJECTION_POLL_MS);
}
