import type { CommandOf, RunRow } from '@onedoor/contracts';
import { findAgent } from '../agents/tables.ts';
import type { Decision, SliceEvolvers } from '../decision.ts';
import { runOfAttempt, runs } from './tables.ts';

/** It goes through the log, so that the outbox can never hear of a preview after the end of its run. */
export function requestPreview(command: CommandOf<'attempt.linger'>, decision: Decision): undefined {
  const run = runOfAttempt(decision, command);
  if (!run?.to || !run.sender || !run.addressed || run.headless || run.previewId) return;
  const { runId, to, sender } = run;
  const as = findAgent(decision, run.agentId);
  const author = as && { name: as.agent.name, icon: as.definition.icon };
  decision.emit({ type: 'preview.requested', previewId: decision.newId('pvw'), runId, to, author, reader: sender });
}

/** The outbox takes the preview down, unless an answer has been given its place. */
export function endPreview(decision: Decision, { runId, previewId }: RunRow): void {
  if (previewId) decision.emit({ type: 'preview.ended', previewId, runId });
}

export const previewEvolvers = {
  'preview.requested': ({ runId, previewId }, rows) => rows.patch(runs, runId, { previewId }),
  'preview.ended': ({ runId }, rows) => rows.patch(runs, runId, { previewId: undefined }),
} satisfies SliceEvolvers;
