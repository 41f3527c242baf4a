import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../connect.ts';
import type { Performer, Rules } from '../processor/service.ts';
import { readLedger } from './ledger.ts';

const POLL_MS = 500;

export const HELD_STATE = 'held: restored from a backup, so nothing runs or is sent until "onedoor resume"';

/**
 * A leader that still decides commands, but starts no effect and fires no timer. Its term ends on the resume, so that
 * the work is taken up by the one recovery path.
 */
export function heldTerm(log: Log, rules: Rules, term: AbortController): { rules: Rules; performer: Performer } {
  void (async (): Promise<void> => {
    while ((await readLedger(log)).held) await sleep(POLL_MS, undefined, { signal: term.signal });
    throw new Error('resuming');
  })().catch((error) => term.abort(error));
  return { rules: { ...rules, tables: [] }, performer: { start: () => undefined } };
}
