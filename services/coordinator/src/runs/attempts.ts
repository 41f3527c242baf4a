import type { AttemptEnding, CommandOf, RunRow } from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { beginRun, completeRun, failRun } from './lifecycle.ts';
import { endPreview } from './previews.ts';
import { runOfAttempt, runs } from './tables.ts';

/** More than one, since a process can also be killed from outside. */
const MAX_CRASHES_ALONE = 3;
/** A last resort, for a run that brings down whole machines. */
const MAX_LOSSES = 20;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 30_000;

/** A report from an older attempt is discarded. */
export function endAttempt(command: CommandOf<'attempt.end'>, decision: Decision): undefined {
  const run = runOfAttempt(decision, command);
  if (!run) return;
  const { ending } = command;
  if (ending.kind === 'answered') completeRun(decision, run, ending.response, ending.artifacts);
  else if (ending.kind === 'parked') park(decision, run, ending.spentMs);
  else tryAgainOrFail(decision, run, ending);
}

function park(decision: Decision, run: RunRow, spentMs: number): void {
  const { runId } = run;
  endPreview(decision, run);
  decision.emit({ type: 'run.parked', runId, spentMs });
  if (decision.need(runs, runId).status === 'queued') beginRun(decision, runId);
}

type Setback = Extract<AttemptEnding, { kind: 'failed' | 'lost' | 'crashed' }>;

function tryAgainOrFail(decision: Decision, run: RunRow, ending: Setback): void {
  const error = ending.kind === 'lost' ? `Its runner was lost ${run.losses + 1} times.` : ending.error;
  const alone = ending.kind === 'crashed' && ending.alone;
  const spent =
    ending.kind === 'failed'
      ? ending.permanent || run.retries >= run.maxRetries
      : run.losses + 1 >= MAX_LOSSES || (alone && (run.crashesAlone ?? 0) + 1 >= MAX_CRASHES_ALONE);
  if (spent) {
    failRun(decision, run, error);
    return;
  }
  // The jitter parts runs that were lost together.
  const setbacks = ending.kind === 'failed' ? run.retries + 2 : run.losses;
  const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** setbacks, MAX_BACKOFF_MS) * (0.5 + decision.random() / 2);
  decision.emit({
    type: 'attempt.abandoned',
    runId: run.runId,
    why: alone ? 'crashed-alone' : ending.kind,
    retryAtMs: decision.nowMs + Math.round(backoffMs),
    content: { error },
  });
}
