import { inTurn } from '@onedoor/audit';
import { OnedoorError } from '@onedoor/contracts';
import { Lease } from '@onedoor/db';
import { compact } from '@onedoor/log';
import type { ClientOptions } from '../client.ts';
import { print } from '../output.ts';
import { RULES, WRITERS } from '../system/rules.ts';
import { progressBar } from './progress.ts';
import { runningServices, withRecord } from './stores.ts';

export function compactLog(options: ClientOptions): Promise<void> {
  return withRecord({ ...options, rewriting: ['copying', 'copied'] }, async (stores) => {
    const { log, databaseUrl } = stores;
    const refuse = (services: string[]): never => {
      const message = `Compacting needs Onedoor to be stopped, and this runs: ${services.join(', ')}. Stop it, and try again. Leave NATS and Postgres running if they are your own.`;
      throw new OnedoorError('compact.running', message);
    };
    const running = await runningServices(log);
    if (running.length > 0) refuse(running);

    // The leases keep out a leader that did not answer, an erasure and a second compaction.
    const leases = [...WRITERS, 'erasure'].map((name) => ({ name, lease: new Lease(databaseUrl, () => {}) }));
    try {
      for (const { name, lease } of leases)
        await lease.take(name, { signal: new AbortController().signal, onStandby: () => refuse([name]) });
      await compact(log, WRITERS, progressBar('Compacting'));
    } finally {
      for (const { lease } of leases) lease.release();
    }
    // An erasure that was interrupted has left its text in the tables and the files.
    await inTurn({ ...stores, rules: RULES }, async () => {});
    print('The log no longer holds erased text, or commands that were read. Older backups still do.');
  });
}
