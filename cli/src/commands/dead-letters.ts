import { keyOfPlace, type OutboxCommand } from '@onedoor/contracts';
import { findDeadLetters } from '@onedoor/db';
import { type ClientOptions, withClient } from '../client.ts';
import { printTable, remark } from '../output.ts';

const MAX_LISTED = 1000;

export function listDeadLetters(options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const parts = await findDeadLetters(db, { limit: MAX_LISTED });
    const rows = parts.map((part) => [part.partId, keyOfPlace(part.to), part.runId ?? '', part.reason ?? '']);
    printTable(['ID', 'TO', 'RUN', 'CAUSE'], rows, 'There are no dead letters.');
    if (rows.length === MAX_LISTED) remark(`These are the newest ${MAX_LISTED}.`);
  });
}

export function settleDeadLetter(
  command: Extract<OutboxCommand, { partId: string }>,
  options: ClientOptions,
): Promise<void> {
  return withClient(options, async ({ submit }) => {
    await submit<unknown, 'outbox'>('outbox', command);
    remark(
      command.type === 'delivery.retry' ? `${command.partId} is being sent again.` : `Discarded ${command.partId}.`,
    );
  });
}
