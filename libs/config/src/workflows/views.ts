import {
  ExecutionEnding,
  type ExecutionRow,
  type Target,
  Values,
  type Workflow,
  type WorkflowRow,
  type WorkflowStep,
  type WorkflowTrigger,
} from '@onedoor/contracts';
import { z } from 'zod';
import { keysOfSchedule, wordDuration } from '../schedule.ts';
import { writtenTarget } from '../targets.ts';
import type { DryRun } from './dry-run.ts';

// Workflows and executions as the API and the CLI show them.

const Time = z.string().nullable();
const timeOf = (atMs: number | undefined): string | null => (atMs === undefined ? null : new Date(atMs).toISOString());

const Graph = z.object({
  nodes: z
    .array(z.object({ id: z.string(), kind: z.string(), settings: Values }))
    .describe('The first is the trigger.'),
  edges: z.array(
    z.object({ from: z.string(), to: z.string().nullable().describe('null ends it.'), label: z.string().nullable() }),
  ),
});

export const WorkflowView = z.object({
  id: z.string(),
  owner: z.string(),
  state: z.enum(['enabled', 'disabled', 'removed']),
  differs_from_file: z.boolean().describe('Someone enabled or disabled it by hand.'),
  trigger: z.enum(['message', 'schedule', 'webhook']),
  next_fire: Time,
  open_executions: z.number(),
  graph: Graph,
});

const VisitView = z.object({
  step: z.string(),
  kind: z.string(),
  input: Values.nullable(),
  output: Values.nullable(),
  run_id: z.string().nullable(),
  approval_id: z.string().nullable(),
  started_at: Time,
  finished_at: Time,
});

export const ExecutionView = z.object({
  execution_id: z.string(),
  workflow: z.string(),
  status: z.enum(['running', ...ExecutionEnding.options]),
  error: z.string().nullable(),
  started_at: Time,
  finished_at: Time,
  trigger: Values.nullable(),
  path: z.array(VisitView),
});

export const ExecutionDetailView = ExecutionView.extend({
  graph: Graph.describe('As it was when the execution began.'),
});

export const DryRunView = ExecutionView.pick({ trigger: true, path: true }).extend({
  status: z.enum(['not-triggered', 'completed', 'filtered', 'failed']),
  reason: z.string().nullable(),
});

function settingsOfTrigger(trigger: WorkflowTrigger): Values {
  if (trigger.kind === 'message') return { ...trigger.filter, outsiders: trigger.outsiders };
  return trigger.kind === 'schedule' ? keysOfSchedule(trigger.schedule) : {};
}

function settingsOfStep(step: WorkflowStep): Values {
  if (step.kind === 'filter') return { condition: step.condition };
  if (step.kind === 'route') return {};
  if (step.kind === 'post') return withWrittenTargets({ to: step.to, text: step.text });
  if (step.kind === 'approval')
    return { text: step.text, approvers: step.approvers, expires: wordDuration(step.expiresMs) };
  const { agentId: agent, message, conversationKey, mode, timeoutMs, maxRetries, continueOnError } = step;
  return {
    agent,
    message,
    conversationKey,
    mode,
    timeout: timeoutMs && wordDuration(timeoutMs),
    maxRetries,
    continueOnError,
  };
}

function withWrittenTargets(values: Values): Values {
  return Array.isArray(values.to) ? { ...values, to: (values.to as Target[]).map(writtenTarget) } : values;
}

export function graphOf({ trigger, steps }: Workflow): z.infer<typeof Graph> {
  const edgesFrom = (step: WorkflowStep): z.infer<typeof Graph>['edges'] => {
    if (step.kind !== 'route') return [{ from: step.id, to: step.next ?? null, label: null }];
    const branches = step.branches.at(-1)?.condition ? [...step.branches, { next: step.next }] : step.branches;
    return branches.map(({ condition, next }) => ({
      from: step.id,
      to: next ?? null,
      label: condition ?? 'otherwise',
    }));
  };
  return {
    nodes: [
      { id: 'trigger', kind: trigger.kind, settings: settingsOfTrigger(trigger) },
      ...steps.map((step) => ({ id: step.id, kind: step.kind, settings: settingsOfStep(step) })),
    ],
    edges: [{ from: 'trigger', to: steps[0]?.id ?? null, label: null }, ...steps.flatMap(edgesFrom)],
  };
}

export function viewOfWorkflow({
  row,
  workflow,
}: {
  row: WorkflowRow;
  workflow: Workflow;
}): z.infer<typeof WorkflowView> {
  return {
    id: row.workflowId,
    owner: row.owner,
    state: row.removed ? 'removed' : row.enabled ? 'enabled' : 'disabled',
    differs_from_file: !row.removed && row.enabled !== workflow.enabled,
    trigger: workflow.trigger.kind,
    next_fire: timeOf(row.nextAtMs),
    open_executions: row.open,
    graph: graphOf(workflow),
  };
}

function viewOfVisit(visit: DryRun['path'][number] & Partial<ExecutionRow['path'][number]>): z.infer<typeof VisitView> {
  const { stepId, kind, input, output, runId, approvalId } = visit;
  return {
    step: stepId,
    kind,
    input: input ? withWrittenTargets(input) : null,
    output: output ?? null,
    run_id: runId ?? (typeof output?.run_id === 'string' ? output.run_id : null),
    approval_id: approvalId ?? null,
    started_at: timeOf(visit.startedAtMs),
    finished_at: timeOf(visit.finishedAtMs),
  };
}

export function viewOfExecution(execution: ExecutionRow): z.infer<typeof ExecutionView> {
  return {
    execution_id: execution.executionId,
    workflow: execution.workflowId,
    status: execution.status,
    error: execution.error ?? null,
    started_at: timeOf(execution.startedAtMs),
    finished_at: timeOf(execution.finishedAtMs),
    trigger: execution.trigger ?? null,
    path: execution.path.map(viewOfVisit),
  };
}

export function viewOfDryRun({ status, reason, trigger, path }: DryRun): z.infer<typeof DryRunView> {
  return { status, reason: reason ?? null, trigger: trigger ?? null, path: path.map(viewOfVisit) };
}
