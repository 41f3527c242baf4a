import { setTimeout as sleep } from 'node:timers/promises';
import { type Caller, isFinished } from '@onedoor/contracts';
import { type Database, runsOfSession, visibleTo } from '@onedoor/db';
import type { SessionChanges } from './changes.ts';
import { type Cursor, formatCursor, takeDraft, takeTurn } from './cursor.ts';
import type { Drafts } from './drafts.ts';
import { viewOfTurn } from './views.ts';

const KEEP_ALIVE_MS = 20_000;
const RECONNECT_MS = 500;
/** Pieces of an answer gather for this long, so that a fast model does not cost an event for each word. */
const DRAFT_PAUSE_MS = 25;
/** More than the turns that a session can have open, so that a page always settles some or reaches the end. */
const TURNS_PER_READ = 120;

export interface Sources {
  db: Database;
  changes: SessionChanges;
  drafts: Drafts;
}

export interface Reader {
  sessionId: string;
  cursor: Cursor;
  /** Asked before every read, so that a stream ends with its key or login. */
  authenticate(): Promise<Caller>;
  signal: AbortSignal;
}

/** A session as server-sent events: a `turn` whenever one changes, and `text` as an answer is written. */
export async function* sessionEvents({ db, changes, drafts }: Sources, reader: Reader): AsyncGenerator<string> {
  const { sessionId, cursor, signal } = reader;
  const frame = (type: string, json: string): string =>
    `id: ${formatCursor(cursor)}\nevent: ${type}\ndata: ${json}\n\n`;
  const due = { turns: true, keepAlive: false };
  let resume = (): void => {};
  const wake = (what?: keyof typeof due): void => {
    if (what) due[what] = true;
    resume();
  };
  let running: { runId: string; attempt: number; stop(): void } | undefined;

  async function* changedTurns(): AsyncGenerator<string> {
    const caller = await reader.authenticate();
    const range = { after: cursor.settled, limit: TURNS_PER_READ };
    const runs = await runsOfSession(db, await visibleTo(db, caller), sessionId, range);
    let settles = true;
    for (const run of runs) {
      settles &&= isFinished(run.status);
      const json = JSON.stringify(await viewOfTurn(db, caller, run));
      if (takeTurn(cursor, run.turn, json, settles)) yield frame('turn', json);
    }
    if (runs.length === TURNS_PER_READ && cursor.settled > range.after) wake('turns');
    const { runId, attempt = 0 } = runs.find(({ status }) => status === 'running') ?? {};
    running?.stop();
    running = runId ? { runId, attempt, stop: drafts.listen(runId, () => wake()) } : undefined;
  }

  const unfollow = changes.follow({ sessionId, afterTurn: () => cursor.settled, onChange: () => wake('turns') });
  const timer = setInterval(wake, KEEP_ALIVE_MS, 'keepAlive');
  signal.addEventListener('abort', () => wake());
  try {
    yield `retry: ${RECONNECT_MS}\n\n`;
    while (!signal.aborted) {
      // Armed before the read, so that a change during it is not missed.
      const woken = new Promise<void>((resolve) => (resume = resolve));
      const { turns, keepAlive } = due;
      due.turns = due.keepAlive = false;
      if (turns) yield* changedTurns();
      if (keepAlive && (await reader.authenticate())) yield ':\n\n';
      const piece = running && takeDraft(cursor, running.runId, drafts.textOf(running));
      if (piece) {
        yield frame('text', JSON.stringify({ run_id: running?.runId, ...piece }));
        await sleep(DRAFT_PAUSE_MS);
      }
      await woken;
    }
  } catch {
    // The stream ends. Its reader comes back with the last id, and is then told what is wrong.
  } finally {
    clearInterval(timer);
    running?.stop();
    unfollow();
  }
}
