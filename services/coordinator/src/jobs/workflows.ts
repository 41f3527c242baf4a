import { type CoordinatorEvent, type Definitions, digestOfValue, type RunRow } from '@onedoor/contracts';
import type { RowReader, Table } from '@onedoor/log';
import { settingsOf } from '../agents/tables.ts';
import type { Decision, SliceEvolvers } from '../decision.ts';
import { takenThreads } from '../routing/tables.ts';
import { keyOfStep, steps } from '../steps/tables.ts';

// The scheduler runs workflows. The coordinator tells it of their definitions, their messages and their tool calls.

const MAX_RESULT_LENGTH = 4000;

export const workflowDigests: Table<{ digest: string }> = { name: 'workflow_digests' };

export const workflowEvolvers = {
  'workflow.configured': ({ workflowId, workflow }, rows) =>
    rows.put(workflowDigests, workflowId, { digest: digestOfValue(workflow) }),
  'thread.taken': ({ thread, workflowId, muted }, rows) => rows.put(takenThreads, thread, { workflowId, muted }),
  'workflow.triggered': () => {},
  'workflow.controlled': () => {},
  'workflow.called': () => {},
} satisfies SliceEvolvers;

export function changeWorkflows(
  wanted: Definitions['workflows'] = {},
  rows: RowReader,
  change: (words: string, event: CoordinatorEvent) => void,
): void {
  const before = settingsOf(rows)?.workflowIds ?? [];
  for (const workflowId of new Set([...Object.keys(wanted), ...before])) {
    const workflow = Object.hasOwn(wanted, workflowId) ? wanted[workflowId] : undefined;
    if (rows.get(workflowDigests, workflowId)?.digest === digestOfValue(workflow)) continue;
    const verb = !workflow ? 'disable' : before.includes(workflowId) ? 'change' : 'add';
    change(`${verb} workflow ${workflowId}`, { type: 'workflow.configured', workflowId, workflow });
  }
}

export function reportToolCall(decision: Decision, { runId, job }: RunRow, stepId: string): void {
  if (job?.source.kind !== 'workflow') return;
  const { kind, name, status, input, output } = decision.need(steps, keyOfStep({ runId, stepId }));
  if (kind !== 'tool') return;
  const result = typeof output === 'string' ? output.slice(0, MAX_RESULT_LENGTH) : output;
  decision.emit({ type: 'workflow.called', jobId: job.jobId, content: { name, arguments: input, status, result } });
}
