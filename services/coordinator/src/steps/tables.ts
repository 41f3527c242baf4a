import type { ApprovalRow, StepRow } from '@onedoor/contracts';
import type { Table } from '@onedoor/log';

export const steps: Table<StepRow> = { name: 'steps', columns: ({ runId }) => ({ run_id: runId }) };

export const approvals: Table<ApprovalRow> = {
  name: 'approvals',
  columns: ({ runId }) => ({ run_id: runId }),
  dueAtMs: ({ status, expiresAtMs }) => (status === 'pending' ? expiresAtMs : undefined),
};

export function keyOfStep({ runId, stepId }: { runId: string; stepId: string }): string {
  return `${runId}/${stepId}`;
}
