import { catchUp, nextFire } from '@onedoor/config';
import {
  digestOfValue,
  maySteerWorkflow,
  nameOfCaller,
  type Origin,
  type Outcome,
  refuse,
  type Schedule,
  type SchedulerCommandOf,
  type Values,
  type WorkflowRow,
} from '@onedoor/contracts';
import { byType } from '@onedoor/log';
import { settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { end, fail, proceed } from './execute.ts';
import { type Heard, takeControl, takeReview, takeToolCall } from './resume.ts';
import { workflowDefinitions, workflows } from './tables.ts';

const MAX_OPEN_EXECUTIONS = 10_000;
const TOO_MANY = `It already has ${MAX_OPEN_EXECUTIONS} executions that have not ended.`;

function begin(
  decision: Decision,
  row: WorkflowRow,
  trigger: Values | undefined,
  cause: { executionId?: string; origin?: Origin; person?: string } = {},
): string {
  const { workflowId, owner, definition } = row;
  const { executionId = decision.newId('exe'), origin, person } = cause;
  decision.emit({
    type: 'execution.started',
    execution: { executionId, workflowId, owner, definition, origin },
    person,
    content: trigger,
  });
  return executionId;
}

function takeFirstStep(decision: Decision, { definition }: WorkflowRow, executionId: string): void {
  proceed(decision, executionId, decision.need(workflowDefinitions, definition).steps[0]?.id);
}

function scheduleOf(row: WorkflowRow | undefined, decision: Decision): Schedule | undefined {
  const trigger = row?.enabled ? decision.need(workflowDefinitions, row.definition).trigger : undefined;
  return trigger?.kind === 'schedule' ? trigger.schedule : undefined;
}

function reschedule(workflowId: string, before: WorkflowRow | undefined, decision: Decision): void {
  const schedule = scheduleOf(decision.need(workflows, workflowId), decision);
  if (digestOfValue(scheduleOf(before, decision)) === digestOfValue(schedule)) return;
  decision.emit({ type: 'workflow.scheduled', workflowId, nextAtMs: schedule && nextFire(schedule, decision.nowMs) });
}

function configure({ workflowId, workflow }: Heard<'workflow.configured'>, decision: Decision): void {
  if (!workflow) {
    decision.emit({ type: 'workflow.removed', workflowId });
    return;
  }
  const old = decision.get(workflows, workflowId);
  decision.emit({ type: 'workflow.defined', workflowId, digest: digestOfValue(workflow), workflow });
  reschedule(workflowId, old, decision);
}

function takeSwitch({ workflowId, enabled }: Heard<'workflow.switched'>, decision: Decision): void {
  const old = decision.need(workflows, workflowId);
  decision.emit({ type: 'workflow.overridden', workflowId, enabled });
  reschedule(workflowId, old, decision);
}

function takeMessage(
  { workflowId, executionId, origin, content }: Heard<'workflow.triggered'>,
  decision: Decision,
): void {
  const row = decision.need(workflows, workflowId);
  begin(decision, row, content?.output, { executionId, origin });
  if (row.open >= MAX_OPEN_EXECUTIONS) fail(decision, executionId, TOO_MANY);
  else takeFirstStep(decision, row, executionId);
}

export function takeWebhook(
  { workflowId, id, body }: SchedulerCommandOf<'workflow.hook'>,
  decision: Decision,
): Outcome {
  const row = decision.get(workflows, workflowId);
  if (!row?.enabled || decision.need(workflowDefinitions, row.definition).trigger.kind !== 'webhook')
    return refuse('disabled', `The workflow "${workflowId}" is switched off, or has not been applied.`);
  if (row.open >= MAX_OPEN_EXECUTIONS) return refuse('limit_reached', `${TOO_MANY} Send this later, with a new id.`);
  const executionId = begin(decision, row, { id, body });
  takeFirstStep(decision, row, executionId);
  return { result: { executionId } };
}

/** After downtime it runs once, and counts the rest as missed. It is skipped while the last execution is open. */
export function startIfDue(workflowId: string, decision: Decision): void {
  const row = decision.need(workflows, workflowId);
  const schedule = scheduleOf(row, decision);
  if (!schedule || row.nextAtMs === undefined || decision.nowMs < row.nextAtMs) return;
  const { latestMs, missed } = catchUp(schedule, row.nextAtMs, decision.nowMs);
  decision.emit({ type: 'workflow.scheduled', workflowId, nextAtMs: nextFire(schedule, latestMs) });
  const executionId = begin(decision, row, { scheduled_at: new Date(latestMs).toISOString(), missed });
  if (row.open > 0) end(decision, executionId, 'skipped');
  else takeFirstStep(decision, row, executionId);
}

/** It need not be enabled, so that it can be tried first. */
export function runWorkflow({ caller, workflowId }: SchedulerCommandOf<'workflow.run'>, decision: Decision): Outcome {
  const row = decision.get(workflows, workflowId);
  if (!row || row.removed || !maySteerWorkflow(caller, row.owner, settingsOf(decision)))
    return refuse('not_found', `You have no workflow "${workflowId}" in the config.`);
  const { kind } = decision.need(workflowDefinitions, row.definition).trigger;
  if (kind !== 'schedule') return refuse('conflict', `It needs a ${kind} to start. Send one, or make a dry run.`);
  if (row.open > 0) return refuse('conflict', 'Its last execution has not ended. Wait for that.');
  const trigger = { scheduled_at: new Date(decision.nowMs).toISOString(), missed: 0 };
  const executionId = begin(decision, row, trigger, { person: nameOfCaller(caller) });
  takeFirstStep(decision, row, executionId);
  return { result: { executionId } };
}

const followers = {
  'workflow.switched': takeSwitch,
  'workflow.configured': configure,
  'workflow.triggered': takeMessage,
  'workflow.controlled': takeControl,
  'workflow.called': takeToolCall,
  'approval.ended': takeReview,
};

export const FOLLOWED_BY_WORKFLOWS: string[] = Object.keys(followers);
type WorkflowNews = Heard<keyof typeof followers>;
export const isWorkflowNews = (event: { type: string }): event is WorkflowNews => Object.hasOwn(followers, event.type);
export const followForWorkflows = byType<WorkflowNews, Decision, void>(followers);
