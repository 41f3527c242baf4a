import type { ServiceName } from '@onedoor/contracts';
import { type Difference, Lease, SideTables } from '@onedoor/db';
import { lastSequenceOf } from '../commit.ts';
import type { Log } from '../connect.ts';
import { catchUp, verifiedCheckpoint } from '../processor/catch-up.ts';
import { RowStore } from '../processor/row-store.ts';
import type { Rules } from '../processor/service.ts';
import { EVENTS, eventSubject } from '../streams.ts';
import { readLedger } from './ledger.ts';

export interface Rebuild {
  log: Log;
  databaseUrl: string;
  rules: Rules[];
  onProgress?(share: number): void;
}

/** Builds every table anew beside the live ones, then puts them in their place. Gives the number of events. */
export function rebuild(how: Rebuild): Promise<number> {
  const headOf = (service: ServiceName): Promise<number> => lastSequenceOf(how.log, EVENTS, eventSubject(service));
  return withSideTables(how, async (side) => {
    let events = await project(how, side, headOf);
    const follow = async (): Promise<void> => {
      events += await project({ ...how, onProgress: undefined }, side, headOf);
    };
    // Twice, so that little is left for the moment in which the leaders wait.
    await follow();
    await side.replaceLive(
      how.rules.map(({ name }) => name),
      follow,
    );
    return events;
  });
}

/** Builds every table beside the live ones, as of the instant at which those are read, and compares them. */
export function verify(how: Rebuild): Promise<{ events: number; differences: Difference[] }> {
  return withSideTables(how, async (side) => {
    const checkpoints = await side.noteLive();
    const events = await project(how, side, async (service) => {
      const head = await lastSequenceOf(how.log, EVENTS, eventSubject(service));
      return Math.min(head, checkpoints.get(service) ?? 0);
    });
    return { events, differences: await side.differences() };
  });
}

async function withSideTables<Value>(how: Rebuild, work: (side: SideTables) => Promise<Value>): Promise<Value> {
  const side = await SideTables.create(how.databaseUrl);
  return work(side).finally(() => side.close());
}

async function project(
  { log, databaseUrl, rules: all, onProgress }: Rebuild,
  side: SideTables,
  headOf: (service: ServiceName) => Promise<number>,
): Promise<number> {
  const { strikes } = await readLedger(log);
  const aborter = new AbortController();
  const { signal } = aborter;
  const heads = await Promise.all(all.map(({ name }) => headOf(name)));
  const reached = all.map(() => 0);
  const sum = (numbers: number[]): number => numbers.reduce((total, one) => total + one, 0);
  let events = 0;

  const projecting = all.map(async (rules, index) => {
    let done = false;
    // Releasing a lease fails its ping, which must not stop the other services.
    const lease = new Lease(databaseUrl, (error) => done || aborter.abort(error));
    try {
      await lease.take(`rebuild ${rules.name}`, { signal, onStandby: () => {} });
      await lease.query({ text: side.enter });
      const store = new RowStore(lease, rules.name);
      const onPage = (sequence: number, count: number): void => {
        events += count;
        reached[index] = sequence;
        onProgress?.(sum(reached) / sum(heads));
      };
      const from = await verifiedCheckpoint(log, rules, store);
      await catchUp(log, rules, store, { from, head: heads[index] ?? 0, strikes, onPage }, signal);
    } catch (error) {
      aborter.abort(error);
    } finally {
      done = true;
      lease.release();
    }
  });
  await Promise.all(projecting);
  signal.throwIfAborted();
  return events;
}
