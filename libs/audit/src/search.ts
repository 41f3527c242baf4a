import { type Database, findRow } from '@onedoor/db';
import { type Log, lastSequence, parseCommit } from '@onedoor/log';
import { z } from 'zod';
import { readCommits, type StoredCommit, sequenceAt } from './commits.ts';
import { type AnyEvent, subjectsOf } from './subjects.ts';

/** A page reads about this much of the log, and may come back short. Its cursor goes on from there. */
const CHARACTERS_PER_PAGE = 512 * 1024;
const FIRST_WINDOW = 4;
const MAX_WINDOW = 256;
/** An event is timed just before its commit is stored, and by another machine's clock. */
const CLOCK_SLACK_MS = 5000;

/** The loop's own book-keeping, which is shown only when asked for by type. */
const isRoutine = ({ type, outcome }: AnyEvent): boolean =>
  type === 'person.counted' || (type === 'command.settled' && !outcome?.refused);

export const AuditEntry = z.object({
  id: z.string().describe("The commit's sequence, and the event's place in it."),
  at: z.string(),
  type: z.string(),
  agent: z.string().nullable(),
  person: z.string().nullable(),
  asked_by: z.string().nullable().describe('Who asked for its run.'),
  runs_as: z.string().nullable().describe('Whose credentials its run used.'),
  session_id: z.string().nullable(),
  run_id: z.string().nullable(),
  facts: z.record(z.string(), z.unknown()).describe('The event, without what people and agents wrote.'),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export interface AuditFilter {
  agent?: string;
  person?: string;
  session?: string;
  run?: string;
  /** A whole type, or its start: `approval` finds `approval.ended`. */
  type?: string;
  fromMs?: number;
  toMs?: number;
}

export interface AuditPage {
  entries: AuditEntry[];
  nextCursor?: string;
}

/** Searches the log itself, newest first, so that auditing costs a turn nothing. */
export async function searchAudit(
  { log, db }: { log: Log; db: Database },
  filter: AuditFilter,
  { cursor, limit }: { cursor?: string; limit: number },
): Promise<AuditPage> {
  const last = await lastSequence(log);
  const { floor, ceiling } = await boundsOf({ log, db }, filter, last);
  const [cursorSequence, cursorIndex = 0] = cursor?.split('-').map(Number) ?? [];
  const isPastCursor = (sequence: number, index: number): boolean => sequence !== cursorSequence || index < cursorIndex;

  const entries: AuditEntry[] = [];
  let through = Math.min(cursorSequence ?? ceiling, ceiling);
  for (let window = FIRST_WINDOW, characters = 0; through >= floor; ) {
    if (characters >= CHARACTERS_PER_PAGE) return { entries, nextCursor: `${through + 1}-0` };
    const commits = await readCommits(log, Math.max(floor, through - window + 1), through);
    entries.push(...(await matchesIn(db, commits, filter, isPastCursor)).slice(0, limit - entries.length));
    if (entries.length === limit) return { entries, nextCursor: entries.at(-1)?.id };

    const read = commits.reduce((sum, { json }) => sum + json.length, 0);
    through -= window;
    characters += read;
    // The commits further back may be far larger, so the window grows by steps.
    window = Math.max(
      1,
      Math.min(MAX_WINDOW, 4 * window, Math.ceil((window * (CHARACTERS_PER_PAGE - characters)) / read)),
    );
  }
  return { entries };
}

/** The first and last commit that can hold a match. */
export async function boundsOf(
  { log, db }: { log: Log; db: Database },
  filter: AuditFilter,
  last: number,
): Promise<{ floor: number; ceiling: number }> {
  const { toMs, fromMs = await startOf(db, filter) } = filter;
  return {
    floor: fromMs ? await sequenceAt(log, fromMs - CLOCK_SLACK_MS, last) : 1,
    ceiling: toMs ? (await sequenceAt(log, toMs + CLOCK_SLACK_MS, last)) - 1 : last,
  };
}

export async function matchesIn(
  db: Database,
  commits: StoredCommit[],
  { agent, person, session, run, type, fromMs = 0, toMs = Infinity }: AuditFilter,
  isWanted: (sequence: number, index: number) => boolean,
): Promise<AuditEntry[]> {
  const candidates = commits
    .flatMap(({ sequence, json }) =>
      (parseCommit(sequence, json).events as AnyEvent[]).map((event, index) => ({ event, sequence, index })).reverse(),
    )
    .filter(({ sequence, index }) => isWanted(sequence, index))
    .filter(({ event }) => event.atMs >= fromMs && event.atMs <= toMs)
    .filter(({ event }) => (type ? event.type.startsWith(type) : !isRoutine(event)));
  if (candidates.length === 0) return [];

  const subjects = await subjectsOf(
    db,
    candidates.map(({ event }) => event),
  );
  const fits = (wanted: string | undefined, value: string | null): boolean => !wanted || wanted === value;
  return candidates.flatMap(({ event, sequence, index }, place) => {
    const subject = subjects[place];
    if (!subject || !(fits(agent, subject.agent) && fits(session, subject.session_id) && fits(run, subject.run_id)))
      return [];
    if (!fits(person, subject.person) && !fits(person, subject.asked_by)) return [];
    const {
      type: found,
      atMs,
      content: _words,
      hash: _hash,
      struck: _places,
      ...facts
    } = event as AnyEvent & Record<string, unknown>;
    return { id: `${sequence}-${index}`, at: new Date(atMs).toISOString(), type: found, ...subject, facts };
  });
}

async function startOf(db: Database, { run, session }: AuditFilter): Promise<number | undefined> {
  if (run) return (await findRow(db, 'runs', run))?.queuedAtMs;
  if (!session) return undefined;
  const select = db.selectFrom('runs').select('data').where('session_id', '=', session).where('turn', '=', 1);
  return (await select.executeTakeFirst())?.data.queuedAtMs;
}
