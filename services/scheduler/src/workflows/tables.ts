import type { ExecutionRow, Visit, Workflow, WorkflowRow } from '@onedoor/contracts';
import type { Rows, Table } from '@onedoor/log';
import type { SliceEvolvers } from '../decision.ts';
import { errands } from './errands.ts';

export const workflows: Table<WorkflowRow> = {
  name: 'workflows',
  columns: ({ owner }) => ({ owner }),
  dueAtMs: ({ nextAtMs }) => nextAtMs,
};
/** By digest, so that an execution finishes on the one that it began with. */
export const workflowDefinitions: Table<Workflow> = { name: 'workflow_definitions' };
export const executions: Table<ExecutionRow> = {
  name: 'executions',
  columns: ({ workflowId, owner }) => ({ workflow_id: workflowId, owner }),
};
/** By approval: the execution that waits for it. */
export const reviews: Table<{ executionId: string }> = { name: 'reviews' };
/** By thread: the executions that have not ended, and how often a person has started afresh there. */
export const workflowThreads: Table<{ open: string[]; resets: number }> = { name: 'workflow_threads' };

export const WORKFLOW_TABLES = [workflows, workflowDefinitions, executions, reviews, workflowThreads, errands];

function changeVisit(rows: Rows, executionId: string, change: (visit: Visit) => Partial<Visit>): void {
  const { path } = rows.need(executions, executionId);
  const changed = path.map((visit) => (visit === path.at(-1) ? { ...visit, ...change(visit) } : visit));
  rows.patch(executions, executionId, { path: changed });
}

function countOpen(rows: Rows, { executionId, workflowId, origin }: ExecutionRow, isOpen: boolean): void {
  rows.patch(workflows, workflowId, { open: rows.need(workflows, workflowId).open + (isOpen ? 1 : -1) });
  if (!origin) return;
  const { open = [], resets = 0 } = rows.get(workflowThreads, origin.thread) ?? {};
  const now = isOpen ? [...open, executionId] : open.filter((other) => other !== executionId);
  rows.put(workflowThreads, origin.thread, { open: now, resets });
}

function closeReview(rows: Rows, executionId: string): void {
  const approvalId = rows.need(executions, executionId).path.at(-1)?.approvalId;
  if (approvalId) rows.delete(reviews, approvalId);
}

export const workflowEvolvers = {
  'workflow.defined'({ workflowId, digest, workflow }, rows) {
    const { open = 0, nextAtMs, enabledByHand } = rows.get(workflows, workflowId) ?? {};
    const { owner } = workflow;
    const enabled = enabledByHand ?? workflow.enabled;
    rows.put(workflowDefinitions, digest, workflow);
    rows.put(workflows, workflowId, { workflowId, owner, enabled, enabledByHand, definition: digest, open, nextAtMs });
  },
  'workflow.overridden'({ workflowId, enabled: enabledByHand }, rows) {
    const inFile = rows.need(workflowDefinitions, rows.need(workflows, workflowId).definition);
    rows.patch(workflows, workflowId, { enabledByHand, enabled: enabledByHand ?? inFile.enabled });
  },
  'workflow.removed'({ workflowId }, rows) {
    const enabledByHand = rows.need(workflows, workflowId).enabledByHand === false ? false : undefined;
    rows.patch(workflows, workflowId, { removed: true, enabled: false, enabledByHand, nextAtMs: undefined });
  },
  'workflow.scheduled': ({ workflowId, nextAtMs }, rows) => rows.patch(workflows, workflowId, { nextAtMs }),
  'workflow.reset'({ thread }, rows) {
    const { open = [], resets = 0 } = rows.get(workflowThreads, thread) ?? {};
    rows.put(workflowThreads, thread, { open, resets: resets + 1 });
  },

  'execution.started'({ execution, content, atMs }, rows) {
    const row: ExecutionRow = { ...execution, status: 'running', startedAtMs: atMs, trigger: content, path: [] };
    rows.put(executions, row.executionId, row);
    countOpen(rows, row, true);
  },
  'execution.entered'({ executionId, stepId, kind, approvalId, content, atMs }, rows) {
    const visit = { stepId, kind, approvalId, startedAtMs: atMs, input: content };
    rows.patch(executions, executionId, { path: [...rows.need(executions, executionId).path, visit] });
    if (approvalId) rows.put(reviews, approvalId, { executionId });
  },
  'execution.running': ({ executionId, runId }, rows) => changeVisit(rows, executionId, () => ({ runId })),
  'execution.called': ({ executionId, content = {} }, rows) =>
    changeVisit(rows, executionId, ({ output }) => ({
      output: { tool_calls: [output?.tool_calls ?? [], content].flat() },
    })),
  'execution.left'({ executionId, content, atMs }, rows) {
    changeVisit(rows, executionId, ({ output }) => ({ finishedAtMs: atMs, output: { ...content, ...output } }));
    closeReview(rows, executionId);
  },
  'execution.troubled': ({ executionId, content }, rows) =>
    rows.patch(executions, executionId, { error: content?.error }),
  'execution.ended'({ executionId, status, atMs }, rows) {
    rows.patch(executions, executionId, { status, finishedAtMs: atMs });
    countOpen(rows, rows.need(executions, executionId), false);
    closeReview(rows, executionId);
  },

  'errand.requested': ({ errandId, content }, rows) => rows.put(errands, errandId, { errandId, command: content }),
  'errand.done': ({ errandId }, rows) => rows.delete(errands, errandId),
} satisfies SliceEvolvers;
