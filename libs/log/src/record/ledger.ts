import { OnedoorError } from '@onedoor/contracts';
import { appendCommit, lastSequenceOf, newCommitId, parseCommit, readCommit, requireNoHole } from '../commit.ts';
import type { Log } from '../connect.ts';
import { EVENTS, eventSubject } from '../streams.ts';
import { readThrough } from './read-through.ts';
import { type Stretch, Strikes } from './strikes.ts';

// What was done to the record itself. It has a subject of its own, so that it can be read before any other.

const SUBJECT = eventSubject('ledger');

export type ErasureScope = { person: string } | { sessionId: string } | { agentId: string } | { beforeMs: number };

export type LedgerEvent =
  | ({ type: 'erasure.ordered'; events: number; struck: Stretch[]; files: string[] } & ErasureScope)
  | { type: 'erasure.applied' }
  | { type: 'log.compacted' }
  | { type: 'system.restored'; exportedAtMs: number }
  | { type: 'system.resumed' };

export interface Ledger {
  strikes: Strikes;
  /** Present from an erasure's order until the tables and these files have followed it. */
  unapplied?: { files: string[] };
  restoredAtMs?: number;
  /** It was restored, and has not been resumed. */
  held: boolean;
}

export async function readLedger(log: Log): Promise<Ledger> {
  const state: Omit<Ledger, 'strikes'> = { held: false };
  let struck: Stretch[] = [];
  let previous = { sequence: 0, counter: 0 };
  const head = await lastSequenceOf(log, EVENTS, SUBJECT);
  for await (const { sequence, json } of readThrough(
    log,
    { stream: EVENTS, subject: SUBJECT, afterSequence: 0 },
    head,
  )) {
    const commit = parseCommit(sequence, json);
    requireNoHole('ledger', previous, commit);
    previous = commit;
    for (const event of commit.events as (LedgerEvent & { atMs: number })[]) {
      if (event.type === 'erasure.ordered') {
        struck = struck.concat(event.struck);
        state.unapplied = { files: event.files.concat(state.unapplied?.files ?? []) };
      } else if (event.type === 'erasure.applied') state.unapplied = undefined;
      else if (event.type === 'log.compacted') struck = [];
      else if (event.type === 'system.restored') Object.assign(state, { held: true, restoredAtMs: event.atMs });
      else if (event.type === 'system.resumed') state.held = false;
      else throw new OnedoorError('log.newer_format', `A newer Onedoor wrote commit ${sequence}. Upgrade Onedoor.`);
    }
  }
  return { ...state, strikes: new Strikes(struck) };
}

export async function writeLedger(log: Log, event: LedgerEvent): Promise<void> {
  const last = await readCommit(log, { last_by_subj: SUBJECT });
  const header = { id: newCommitId(), counter: (last?.counter ?? 0) + 1, positions: { commands: 0, followed: {} } };
  await appendCommit(log, 'ledger', last?.sequence ?? 0, header, [JSON.stringify({ ...event, atMs: Date.now() })]);
}
