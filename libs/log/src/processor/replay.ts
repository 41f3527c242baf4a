import { Lease, migrate, openDatabase } from '@onedoor/db';
import type { Log } from '../connect.ts';
import { readLedger } from '../record/ledger.ts';
import { catchUp, verifiedCheckpoint } from './catch-up.ts';
import { RowStore } from './row-store.ts';
import type { Rules } from './service.ts';

/** Projects a service's log, through the commit at `head`, into a database that no service uses. */
export async function replay(log: Log, rules: Rules, databaseUrl: string, head: number): Promise<void> {
  const aborter = new AbortController();
  const db = openDatabase(databaseUrl);
  const lease = new Lease(databaseUrl, (error) => aborter.abort(error));
  try {
    await migrate(db);
    await lease.take(rules.name, { signal: aborter.signal, onStandby: () => {} });
    const store = new RowStore(lease, rules.name);
    const { strikes } = await readLedger(log);
    await catchUp(
      log,
      rules,
      store,
      { from: await verifiedCheckpoint(log, rules, store), head, strikes },
      aborter.signal,
    );
  } finally {
    lease.release();
    await db.destroy();
  }
}
