import { type ApprovalRow, isFinished, type RunRow, type StepRow } from '@onedoor/contracts';
import type { Database } from './database.ts';
import { findRow } from './find-row.ts';

export async function stepsOfRun(db: Database, runId: string): Promise<StepRow[]> {
  const rows = await db.selectFrom('steps').select('data').where('run_id', '=', runId).execute();
  return rows.map(({ data }) => data).sort((a, b) => a.index - b.index);
}

/** The run, once it has finished or waits for a person. */
export async function findSettledRun(db: Database, runId: string): Promise<RunRow | undefined> {
  const run = await findRow(db, 'runs', runId);
  return run && (isFinished(run.status) || run.status === 'input-required') ? run : undefined;
}

export async function approvalsOfRun(db: Database, { pendingApprovals = [] }: RunRow): Promise<ApprovalRow[]> {
  if (pendingApprovals.length === 0) return [];
  const rows = await db
    .selectFrom('approvals')
    .select('data')
    .where('key', 'in', pendingApprovals)
    .orderBy('key')
    .execute();
  return rows.map(({ data }) => data);
}
