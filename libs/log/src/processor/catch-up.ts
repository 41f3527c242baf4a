import { messageOf, OnedoorError } from '@onedoor/contracts';
import { type Commit, parseCommit, readCommit, requireNoHole } from '../commit.ts';
import type { Log } from '../connect.ts';
import type { Strikes } from '../record/strikes.ts';
import { EVENTS, eventSubject } from '../streams.ts';
import { readSubject } from '../subject-reader.ts';
import type { RowChange } from './draft.ts';
import { applyEvent } from './outcomes.ts';
import type { Checkpoint, RowStore } from './row-store.ts';
import type { Rules } from './service.ts';

const PAGE_CHARACTERS = 1024 * 1024;

/** Where the tables stand, once the log has confirmed it. A log that lost its tail reuses sequence numbers. */
export async function verifiedCheckpoint(log: Log, rules: Rules, store: RowStore): Promise<Checkpoint> {
  const checkpoint = await store.checkpoint();
  if (!checkpoint) return { sequence: 0, counter: 0, commitId: '' };
  if ((await readCommit(log, { seq: checkpoint.sequence }))?.id === checkpoint.commitId) return checkpoint;
  throw new OnedoorError(
    'log.unknown_checkpoint',
    `The database holds a commit of the ${rules.name} (sequence ${checkpoint.sequence}) that the log does not. Point NATS_URL at the log that belongs to it; or, to accept this log, start on an empty database.`,
  );
}

/** Projects the service's own commits from the checkpoint through `head`. It causes no effect. */
export async function catchUp(
  log: Log,
  rules: Rules,
  store: RowStore,
  range: { from: Checkpoint; head: number; strikes: Strikes; onPage?(sequence: number, events: number): void },
  signal: AbortSignal,
): Promise<void> {
  if (range.from.sequence >= range.head) return;
  let reached = range.from;
  let page: Commit[] = [];
  let characters = 0;
  let written = Promise.resolve();
  const from = { stream: EVENTS, subject: eventSubject(rules.name), afterSequence: reached.sequence };
  for await (const { sequence, json } of readSubject(log, from, signal)) {
    const commit = range.strikes.applyTo(parseCommit(sequence, json));
    requireNoHole(rules.name, reached, commit);
    reached = { sequence, counter: commit.counter, commitId: commit.id };
    page.push(commit);
    characters += json.length;
    if (characters < PAGE_CHARACTERS && sequence < range.head) continue;
    const changes = await evolvePage(rules, store, page);
    // Postgres writes one page while the next is read and evolved.
    await written;
    store.keep(changes, reached);
    written = store.project();
    written.catch(() => {});
    range.onPage?.(
      sequence,
      page.reduce((sum, { events }) => sum + events.length, 0),
    );
    if (sequence >= range.head) return written;
    page = [];
    characters = 0;
  }
  throw signal.reason ?? new Error('The connection to NATS was closed');
}

async function evolvePage(rules: Rules, store: RowStore, page: Commit[]): Promise<Set<RowChange>> {
  const { draft, value: failure } = await store.draft((rows) => {
    let first: string | undefined;
    for (const { sequence, events } of page) {
      for (const event of events) {
        try {
          applyEvent(rules, event, rows);
        } catch (error) {
          first ??= `${event.type} in commit ${sequence}: ${messageOf(error)}`;
        }
      }
    }
    return first;
  });
  if (failure) {
    const message = `Cannot project ${failure}. Upgrade Onedoor if a newer one wrote it; else start on an empty database.`;
    throw new OnedoorError('log.unprojectable', message);
  }
  return draft.changes;
}
