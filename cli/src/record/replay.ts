import { OnedoorError } from '@onedoor/contracts';
import { rebuild, verify } from '@onedoor/log';
import type { ClientOptions } from '../client.ts';
import { print, printTable } from '../output.ts';
import { RULES } from '../system/rules.ts';
import { progressBar } from './progress.ts';
import { withRecord } from './stores.ts';

export function replay(options: ClientOptions & { verify?: boolean }): Promise<void> {
  return withRecord(options, async ({ log, databaseUrl }) => {
    const how = { log, databaseUrl, rules: RULES, onProgress: progressBar('Replaying') };
    if (!options.verify) return print(`Rebuilt every table from ${await rebuild(how)} events.`);

    const { events, differences } = await verify(how);
    if (differences.length === 0) return print(`No difference: the tables match the log's ${events} events.`);
    const rows = differences.map(({ table, kind, rows, firstKeys }) => [table, `${rows} ${kind}`, firstKeys.join(' ')]);
    printTable(['TABLE', 'ROWS', 'FIRST KEYS'], rows, '');
    throw new OnedoorError('replay.differs', 'The tables differ from the log. "onedoor replay" rebuilds them.');
  });
}
