import type { IdentityAnswer } from '@onedoor/contracts';
import { isOpenTo } from '../agents/access.ts';
import { agentOfRun, agents } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { findIdentity, idOfSender, people } from '../routing/tables.ts';
import { cancelRun, failRun, launchRun, SWITCHED_OFF } from './lifecycle.ts';
import { runs } from './tables.ts';

const IDENTITY_LIFETIME_MS = 24 * 3600 * 1000;
const UNCERTAIN_LIFETIME_MS = 30_000;

export type EffectResult =
  | { kind: 'identity'; runId: string; answer: IdentityAnswer }
  | { kind: 'stopped-runs'; agentId: string; stops: number; runIds: string[] };

export function takeResult(result: EffectResult, decision: Decision): void {
  if (result.kind === 'identity') takeIdentity(result.runId, result.answer, decision);
  else sweep(result, decision);
}

function takeIdentity(runId: string, answer: IdentityAnswer, decision: Decision): void {
  const run = decision.need(runs, runId);
  if (!run.gated || !run.sender || !run.to) return;
  const person = idOfSender(run.to.platform, run.sender.id);
  if (!findIdentity(decision, person)) {
    // When the platform cannot say, what it said before stands a little longer.
    const said = answer.known ? answer : decision.get(people, person);
    const current = agentOfRun(decision, run);
    if (!said && current && !isOpenTo(current, run.sender)) {
      failRun(decision, run, 'I could not find out who you are, which I need to know. Please send it again.');
      return;
    }
    const validUntilMs = decision.nowMs + (answer.known && answer.email ? IDENTITY_LIFETIME_MS : UNCERTAIN_LIFETIME_MS);
    decision.emit({
      type: 'person.identified',
      person,
      email: said?.email,
      validUntilMs,
      content: { name: said?.name },
    });
  }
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
