import type { ServiceName } from '@onedoor/contracts';
import type { Database } from '@onedoor/db';
import type { Bodies } from '@onedoor/log';
import { type RawBuilder, sql } from 'kysely';
import type { Selection } from './selection.ts';

const OPERATOR = { kind: 'operator' } as const;

export type Submit = <To extends ServiceName>(to: To, body: Bodies[To]) => Promise<unknown>;

export async function keysOf(db: Database, query: RawBuilder<unknown>): Promise<string[]> {
  return (await query.execute(db)).rows.map((row) => (row as { key: string }).key);
}

/** Ends the work that cannot go on without the selected text, and gives its ids. */
export async function endOpenWork(db: Database, selection: Selection, submit: Submit): Promise<string[]> {
  const open = async (query: RawBuilder<unknown>): Promise<string[]> =>
    (await keysOf(db, query)).filter((key) => selection.trail.ids.has(key));
  const automations = (await db.selectFrom('automations').select('data').execute())
    .map(({ data }) => data)
    .filter((automation) => selection.owns(automation));
  const watches = await open(sql`select key from watches where status = 'active'`);
  const reviews = await open(
    sql`select key from approvals where data->>'status' = 'pending' and data->>'kind' = 'reply'`,
  );
  // The latest first, so that no cancellation lets the next turn of its session start.
  const runs = await open(
    sql`select key from runs where status in ('queued', 'running', 'input-required') order by key desc`,
  );

  for (const { automationId, edited, removed, enabledByHand } of automations) {
    const about = { by: OPERATOR, automationId };
    if (!edited || removed) await submit('scheduler', { type: 'automation.delete', ...about });
    // One from the file loses the edit, and keeps its switch.
    else
      for (const enabled of new Set([undefined, enabledByHand]))
        await submit('scheduler', { type: 'automation.switch', ...about, enabled });
  }
  for (const watchId of watches) await submit('scheduler', { type: 'watch.cancel', by: OPERATOR, watchId });
  for (const approvalId of reviews) await submit('coordinator', { type: 'review.withdraw', approvalId });
  for (const runId of runs) await submit('coordinator', { type: 'run.cancel', caller: OPERATOR, runId });
  return [...automations.map(({ automationId }) => automationId), ...watches, ...reviews, ...runs];
}
