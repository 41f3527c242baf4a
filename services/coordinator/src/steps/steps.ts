import {
  type AgentLimits,
  accountOf,
  type CommandOf,
  digestOfValue,
  type Outcome,
  permissionFor,
  type RunRow,
  refuse,
  ruleFor,
  type StepVerdict,
} from '@onedoor/contracts';
import type { RowReader } from '@onedoor/log';
import { definitions, isOvertaken } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { reportToolCall } from '../jobs/workflows.ts';
import { exhaustedBudget } from '../runs/budget.ts';
import { failRun } from '../runs/lifecycle.ts';
import { runOfAttempt, STALE } from '../runs/tables.ts';
import { requestApproval } from './approvals.ts';
import { keyOfStep, steps } from './tables.ts';

const MAX_STEPS_PER_RUN = 5000;
const UNKNOWN_OUTCOME =
  'Outcome unknown: this was started before a crash, and may or may not have taken effect. It was not repeated.';

type Begin = CommandOf<'step.begin'>;

/** Where limits and approvals are decided. The runner executes a step only on `go`. */
export function beginStep(command: Begin, decision: Decision): Outcome<StepVerdict> {
  const run = runOfAttempt(decision, command);
  if (!run || isOvertaken(decision, run)) return STALE;
  const { runId, stepId, kind, name, input } = command;
  const definition = decision.need(definitions, run.definition);
  const digest = digestOfValue([name, input]).slice(0, 32);
  const old = decision.get(steps, keyOfStep(command));
  const start = (awaiting: boolean): void =>
    decision.emit({ type: 'step.started', runId, stepId, kind, name, digest, awaiting, content: { input } });
  const settle = (status: 'failed' | 'refused' | 'unknown', reason: string): Outcome<StepVerdict> => {
    decision.emit({ type: 'step.finished', runId, stepId, status, content: { output: reason } });
    reportToolCall(decision, run, stepId);
    return { result: { verdict: 'settled', status, reason } };
  };

  // A step that was decided after this attempt read its record is picked up by the next attempt.
  if (old && !['started', 'approved', 'failed'].includes(old.status)) return { result: { verdict: 'wait' } };
  if (old?.status === 'started' && !command.idempotent) return settle('unknown', UNKNOWN_OUTCOME);

  const exceeded =
    (kind === 'model' ? exhaustedBudget(decision, accountOf(run), definition.limits) : undefined) ??
    (old ? undefined : exceededLimit(run, command, digest, definition.limits));
  if (exceeded) {
    failRun(decision, run, exceeded);
    return refuse('limit_reached', exceeded);
  }

  if (command.mistake !== undefined) {
    start(false);
    return settle('failed', command.mistake);
  }

  // An approval holds for the very arguments that were shown, and no others.
  const cleared = old?.digest === digest && old.status !== 'failed';
  const rule = kind === 'model' ? undefined : ruleFor(definition, name);
  const planning = isPlanning(decision, run);
  const asksPerson = kind === 'question' || kind === 'plan';
  const permission = permissionFor(asksPerson ? { required: true } : rule, command, {
    headless: run.headless,
    planning,
  });
  start(!cleared && permission === 'ask');
  if (cleared || permission === 'allowed') return { result: { verdict: 'go' } };
  if (permission === 'ask') {
    requestApproval(decision, run, command, rule);
    return { result: { verdict: 'wait' } };
  }
  if (planning && !command.readOnly) return settle('refused', 'Refused: a run in plan mode may change nothing.');
  return settle('refused', 'Refused: this needs a person, and a headless run has nobody to ask.');
}

/** A run in plan mode may change nothing until its plan is approved. */
function isPlanning(rows: RowReader, run: RunRow): boolean {
  return run.mode === 'plan' && rows.get(steps, keyOfStep({ runId: run.runId, stepId: 'plan' }))?.status !== 'done';
}

function exceededLimit(run: RunRow, { kind, name }: Begin, digest: string, limits: AgentLimits): string | undefined {
  if ((run.steps ?? 0) >= MAX_STEPS_PER_RUN) return `This run reached the limit of ${MAX_STEPS_PER_RUN} steps.`;
  if (kind !== 'tool') return undefined;
  if (Object.values(run.calls ?? {}).reduce((sum, count) => sum + count, 0) >= limits.toolCallsPerRun) {
    return `This run reached its limit of ${limits.toolCallsPerRun} tool calls. Ask for less at once, or raise limits.toolCallsPerRun.`;
  }
  if ((run.calls?.[digest] ?? 0) >= limits.repeatedCalls) {
    return `This run reached its limit of ${limits.repeatedCalls} identical calls, to ${name}. If that is intended, raise limits.repeatedCalls.`;
  }
  return undefined;
}

export function finishStep(command: CommandOf<'step.finish'>, decision: Decision): undefined {
  const { runId, stepId, failed, usage, output } = command;
  const run = runOfAttempt(decision, command);
  if (!run || decision.get(steps, keyOfStep(command))?.status !== 'started') return;
  decision.emit({
    type: 'step.finished',
    runId,
    stepId,
    status: failed ? 'failed' : 'done',
    usage,
    content: { output },
  });
  reportToolCall(decision, run, stepId);
}
