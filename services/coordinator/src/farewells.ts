import type { CommandOf, RunRow } from '@onedoor/contracts';
import { definitions } from './agents/tables.ts';
import type { Decision, SliceEvolvers } from './decision.ts';
import { runs } from './runs/tables.ts';

// A run that is cancelled while no runner holds it may have left a task open at its remote agent. So it is offered once
// more. That attempt replays the record, is refused every new step, and cancels what it finds open.

const MAX_TRIES = 3;

export const farewellEvolvers = {
  'farewell.started': ({ runId }, rows) =>
    rows.patch(runs, runId, { farewell: (rows.need(runs, runId).farewell ?? 0) + 1 }),
  'farewell.ended': ({ runId }, rows) => rows.patch(runs, runId, { farewell: undefined }),
} satisfies SliceEvolvers;

/** `run` is as it was before it was cancelled. */
export function startFarewell(decision: Decision, { runId, status, steps, definition }: RunRow): void {
  if (status === 'running' || !steps) return;
  const { a2a, agui } = decision.need(definitions, definition).driver;
  if (a2a ?? agui) decision.emit({ type: 'farewell.started', runId });
}

/** False if the report is not a farewell's. */
export function endFarewell({ runId, attempt, ending }: CommandOf<'attempt.end'>, decision: Decision): boolean {
  const run = decision.get(runs, runId);
  if (!run?.farewell || attempt !== run.attempt + run.farewell) return false;
  const triesAgain = (ending.kind === 'lost' || ending.kind === 'crashed') && run.farewell < MAX_TRIES;
  decision.emit({ type: triesAgain ? 'farewell.started' : 'farewell.ended', runId });
  return true;
}
