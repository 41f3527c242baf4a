import { EVENTS, eventSubject, lastSequence, lastSequenceOf } from '@onedoor/log';
import { untilProjected } from '../until-projected.ts';
import { inTurn, order, type Stores } from './apply.ts';
import { endOpenWork, type Submit } from './open-work.ts';
import { scan } from './scan.ts';
import { Selection, type Subject } from './selection.ts';

/** A service may copy text between the scan and the rebuild, so the scan is repeated. */
const MAX_ROUNDS = 4;

export interface Erased {
  events: number;
  files: number;
  /** The ids of the open work that was ended, since it could not go on without its text. */
  ended: string[];
  /** Every name by which the log knows the person. */
  names: string[];
}

/** Erases what was said by a person, in a session or to an agent, and all that was made of it. */
export function erase(stores: Stores, subject: Subject, submit: Submit): Promise<Erased> {
  const { log, db, rules } = stores;
  return inTurn(stores, async () => {
    const selection = new Selection(subject, await lastSequence(log));
    let found = await scan(log, selection);
    for (const { name } of rules) await untilProjected(db, name, await lastSequenceOf(log, EVENTS, eventSubject(name)));
    const ended = await endOpenWork(db, selection, submit);
    if (ended.length > 0) found = await scan(log, selection);
    const erased = { events: 0, files: 0, ended, names: [...selection.names].filter((name) => name !== undefined) };
    for (let round = 1; found.events > 0; round++) {
      erased.events += found.events;
      erased.files += await order(stores, subject, found);
      if (round === MAX_ROUNDS) break;
      found = await scan(log, selection);
    }
    return erased;
  });
}
