import { loadConfig } from '@onedoor/config';
import { OnedoorError } from '@onedoor/contracts';
import { migrate } from '@onedoor/db';
import { checkArchive, exportArchive, importArchive, readLedger, rebuild, writeLedger } from '@onedoor/log';
import type { ClientOptions } from '../client.ts';
import { print, remark } from '../output.ts';
import { RULES, WRITERS } from '../system/rules.ts';
import { progressBar } from './progress.ts';
import { rootKeyOf, withRecord } from './stores.ts';

export function exportRecord(file: string | undefined, options: ClientOptions): Promise<void> {
  const path = file ?? `onedoor-${new Date().toISOString().slice(0, 19).replaceAll(':', '')}.jsonl.gz`;
  return withRecord(options, async ({ log }) => {
    const { commit, commands, file: files } = await exportArchive(log, WRITERS, path);
    remark(
      `Exported ${commit} commits, ${commands} batches of unread commands, ${files} files and the sealed secrets.`,
    );
    remark('The root key and your config are not in it. Keep them too.');
    print(path);
  });
}

export async function importRecord(file: string, options: ClientOptions & { config?: string }): Promise<void> {
  const archive = await checkArchive(file, rootKeyOf(options));
  const { size: sizeBytes, replicas } = loadConfig({ file: options.config, runsAgents: false, secrets: [] }).storage;
  await withRecord({ ...options, mayBeNew: true, rewriting: ['importing'] }, async ({ log, db, databaseUrl }) => {
    await migrate(db);
    if (await db.selectFrom('checkpoints').select('service').executeTakeFirst()) {
      const message =
        'This database holds the tables of another log. Import into a new data folder or an empty database.';
      throw new OnedoorError('archive.not_empty', message);
    }
    await importArchive(log, archive, { sizeBytes, replicas }, progressBar('Importing'));
    await rebuild({ log, databaseUrl, rules: RULES, onProgress: progressBar('Replaying') });
    print(`Restored the system as it was at ${new Date(archive.exportedAtMs).toISOString()}.`);
    if (archive.takesNewKey) remark('No root key was given, so earlier links and sign-ins no longer work.');
    remark('Start it. It runs and sends nothing until "onedoor resume", so first cancel what was answered since.');
  });
}

export function resume(options: ClientOptions): Promise<void> {
  return withRecord(options, async ({ log }) => {
    if (!(await readLedger(log)).held) return print('Nothing is held.');
    await writeLedger(log, { type: 'system.resumed' });
    print('Resumed. The work that was held goes on.');
  });
}
