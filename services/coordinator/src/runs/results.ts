import type { IdentityAnswer } from '@onedoor/contracts';
import { isOpenTo } from '../agents/access.ts';
import { agentOfRun, agents } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { releaseHeld } from '../routing/commands.ts';
import { recordIdentity } from '../routing/identity.ts';
import { idOfSender, people } from '../routing/tables.ts';
import { cancelRun, failRun, launchRun, SWITCHED_OFF } from './lifecycle.ts';
import { runs } from './tables.ts';

export type EffectResult =
  | { kind: 'identity'; runId: string; answer: IdentityAnswer }
  | { kind: 'held-identity'; person: string; answer: IdentityAnswer }
  | { kind: 'stopped-runs'; agentId: string; stops: number; runIds: string[] };

export function takeResult(result: EffectResult, decision: Decision): void {
  if (result.kind === 'identity') takeIdentity(result.runId, result.answer, decision);
  else if (result.kind === 'held-identity') releaseHeld(result.person, result.answer, decision);
  else sweep(result, decision);
}

function takeIdentity(runId: string, answer: IdentityAnswer, decision: Decision): void {
  const run = decision.need(runs, runId);
  if (!run.gated || !run.sender || !run.to) return;
  const person = idOfSender(run.to.platform, run.sender.id);
  const current = agentOfRun(decision, run);
  if (!answer.known && !decision.get(people, person) && current && !isOpenTo(current, run.sender)) {
    failRun(decision, run, 'I could not find out who you are, which I need to know. Please send it again.');
    return;
  }
  recordIdentity(decision, person, answer);
  launchRun(decision, run);
}

/** Cancels one page of the runs that a stop has overtaken. An empty page ends the sweep. */
function sweep({ agentId, stops, runIds }: Extract<EffectResult, { kind: 'stopped-runs' }>, decision: Decision): void {
  if (decision.need(agents, agentId).stops !== stops) return;
  for (const runId of runIds.filter((id) => decision.get(runs, id))) {
    cancelRun(decision, decision.need(runs, runId), SWITCHED_OFF);
  }
  decision.emit({ type: 'agent.swept', agentId, pageWasLast: runIds.length === 0 });
}
