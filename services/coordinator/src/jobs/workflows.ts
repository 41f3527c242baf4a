import {
  type CommandOf,
  type CoordinatorEvent,
  type Definitions,
  digestOfValue,
  type Enclosures,
  maySteerWorkflow,
  nameOfCaller,
  type Outcome,
  type RunRow,
  refuse,
} from '@onedoor/contracts';
import type { RowReader, Rows, Table } from '@onedoor/log';
import { SETTINGS_KEY, settings, settingsOf } from '../agents/tables.ts';
import type { Decision, SliceEvolvers } from '../decision.ts';
import { takenThreads } from '../routing/tables.ts';
import { runs } from '../runs/tables.ts';
import { keyOfStep, steps } from '../steps/tables.ts';
import { startJob } from './start-job.ts';

// The scheduler runs workflows. The coordinator tells it of their definitions, their messages and their tool calls.

const MAX_RESULT_LENGTH = 4000;

export const workflowDigests: Table<{ digest: string; owner?: string; enabledInFile?: boolean }> = {
  name: 'workflow_digests',
};
/** By execution, if its message had any. */
export const enclosures: Table<Enclosures> = { name: 'enclosures' };

const switchOf = (rows: RowReader, workflowId: string): boolean | undefined =>
  settingsOf(rows)?.workflowsByHand?.find((one) => one.workflowId === workflowId)?.enabled;

// Kept with the settings, which routing has at hand.
function putSwitch(rows: Rows, workflowId: string, enabled: boolean | undefined): void {
  const others = settingsOf(rows)?.workflowsByHand?.filter((one) => one.workflowId !== workflowId) ?? [];
  rows.patch(settings, SETTINGS_KEY, {
    workflowsByHand: enabled === undefined ? others : [...others, { workflowId, enabled }],
  });
}

export const workflowEvolvers = {
  'workflow.configured'({ workflowId, workflow }, rows) {
    rows.put(workflowDigests, workflowId, {
      digest: digestOfValue(workflow),
      owner: workflow?.owner,
      enabledInFile: workflow?.enabled,
    });
    // If it comes back to the file, it is a new one, and what a person enabled was the old.
    if (!workflow && switchOf(rows, workflowId)) putSwitch(rows, workflowId, undefined);
  },
  'workflow.switched': ({ workflowId, enabled }, rows) => putSwitch(rows, workflowId, enabled),
  'thread.taken': ({ thread, workflowId, muted }, rows) => rows.put(takenThreads, thread, { workflowId, muted }),
  'workflow.triggered': ({ executionId, content }, rows) =>
    content?.enclosures && rows.put(enclosures, executionId, content.enclosures),
  'run.enclosed'({ runId, content }, rows) {
    const { asked } = rows.need(runs, runId);
    rows.patch(runs, runId, { asked: asked && { ...asked, ...content } });
  },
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

export function switchWorkflow(
  { caller, workflowId, enabled }: CommandOf<'workflow.switch'>,
  decision: Decision,
): Outcome {
  const { owner, enabledInFile } = decision.get(workflowDigests, workflowId) ?? {};
  if (!owner || !maySteerWorkflow(caller, owner, settingsOf(decision)))
    return refuse('not_found', `You have no workflow "${workflowId}" in the config.`);
  // To agree with the file is to follow it again.
  const byHand = enabled === enabledInFile ? undefined : enabled;
  if (byHand !== switchOf(decision, workflowId))
    decision.emit({ type: 'workflow.switched', workflowId, enabled: byHand, person: nameOfCaller(caller) });
  return { result: { enabled: byHand ?? enabledInFile } };
}

/** A workflow's agents get what came with the message that started it. */
export function startJobWithEnclosures(command: CommandOf<'job.start'>, decision: Decision): Outcome {
  const outcome = startJob(command, decision);
  const { kind, id } = command.job.source;
  const content = kind === 'workflow' ? decision.get(enclosures, id) : undefined;
  if (content && 'result' in outcome)
    decision.emit({ type: 'run.enclosed', runId: String(outcome.result.runId), content });
  return outcome;
}

export function reportToolCall(decision: Decision, { runId, job }: RunRow, stepId: string): void {
  if (job?.source.kind !== 'workflow') return;
  const { kind, name, status, input, output } = decision.need(steps, keyOfStep({ runId, stepId }));
  if (kind !== 'tool') return;
  const result = typeof output === 'string' ? output.slice(0, MAX_RESULT_LENGTH) : output;
  decision.emit({ type: 'workflow.called', jobId: job.jobId, content: { name, arguments: input, status, result } });
}
