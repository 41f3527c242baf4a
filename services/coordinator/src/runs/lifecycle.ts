import { type Artifact, accountOf, isFinished, type RunEnding, type RunRow } from '@onedoor/contracts';
import { isNamed, isOpenTo } from '../agents/access.ts';
import { agentOfRun, definitions, isOvertaken } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { startFarewell } from '../farewells.ts';
import { deliverAnswer, deliverFailure, notAllowed, sayForRun } from '../notices.ts';
import { findIdentity, idOfSender } from '../routing/tables.ts';
import { endPreview } from './previews.ts';
import { admissible, backlog, conversations, keyInBacklog, loadOf, runs } from './tables.ts';

const MAX_ADMITTED_AT_ONCE = 250;

/** Starts a run that is first in its session, or puts it in its agent's backlog. */
export function beginRun(decision: Decision, runId: string): void {
  const run = decision.need(runs, runId);
  const limit = decision.need(definitions, run.definition).limits.concurrentRuns;
  const { running, head, tail } = loadOf(decision, accountOf(run));
  // A delegated run never waits: its parent holds a slot, and two full agents would wait for each other.
  if (!run.parent && (running >= limit || head < tail)) decision.emit({ type: 'run.deferred', runId, limit });
  else launchRun(decision, run);
}

export function admitBacklog(decision: Decision, account: string): void {
  const load = loadOf(decision, account);
  // All are asked for before any is used, so that they are read together.
  const page = Array.from({ length: Math.min(admissible(load), MAX_ADMITTED_AT_ONCE) }, (_, index) =>
    decision.get(backlog, keyInBacklog(account, load.head + index)),
  );
  for (const run of page.map((entry) => entry && decision.get(runs, entry.runId))) {
    decision.emit({ type: 'backlog.advanced', account });
    if (run?.status === 'queued') launchRun(decision, run);
  }
}

/** Starts an attempt of a run that has a slot, once it is known who asked and that they may. */
export function launchRun(decision: Decision, run: RunRow): void {
  const { runId } = run;
  // Its agent was switched off, and the sweep will reach it. Until then it only must not start or stay due.
  if (isOvertaken(decision, run)) {
    if (run.holdsSlot) cancelRun(decision, run, SWITCHED_OFF);
    return;
  }
  if (run.attempt > 0 || admitSender(decision, run)) decision.emit({ type: 'attempt.started', runId });
}

export const SWITCHED_OFF = { notice: 'I was switched off before I finished this.' };

function admitSender(decision: Decision, run: RunRow): boolean {
  const { runId, sender, to } = run;
  if (!sender || !to) return true;
  const senderId = idOfSender(to.platform, sender.id);
  const identity = findIdentity(decision, senderId);
  if (!identity) {
    decision.emit({ type: 'run.gated', runId });
    return false;
  }
  const current = agentOfRun(decision, run);
  if (current && !isOpenTo(current, sender) && !isNamed(current, identity.email)) {
    const error = notAllowed(current);
    if (run.addressed) sayForRun(decision, run, error, { ...to, onlyFor: run.private ? undefined : sender.id });
    finishRun(decision, run, 'cancelled', { error });
    return false;
  }
  const person = identity.email ?? senderId;
  if (person !== run.person || identity.name !== run.asked?.author) {
    decision.emit({ type: 'run.admitted', runId, person, content: { author: identity.name } });
  }
  return true;
}

export function completeRun(decision: Decision, run: RunRow, response: string, artifacts?: Artifact[]): void {
  deliverAnswer(decision, run, response, artifacts);
  finishRun(decision, run, 'completed', { response, artifacts });
}

export function failRun(decision: Decision, run: RunRow, error: string): void {
  deliverFailure(decision, run, error);
  finishRun(decision, run, 'failed', { error });
}

export function cancelRun(decision: Decision, run: RunRow, how: { person?: string; notice?: string }): void {
  if (isFinished(run.status)) return;
  if (how.notice && run.addressed) sayForRun(decision, run, how.notice);
  finishRun(decision, run, 'cancelled', { error: how.notice }, how.person);
  startFarewell(decision, run);
}

function finishRun(
  decision: Decision,
  run: RunRow,
  status: RunEnding,
  content: Pick<RunRow, 'response' | 'error' | 'artifacts'>,
  person?: string,
): void {
  const [first, next] = decision.need(conversations, run.conversation).open;
  endPreview(decision, run);
  decision.emit({ type: 'run.finished', runId: run.runId, status, person, content });
  if (run.job) {
    const { runId, sessionId } = run;
    decision.emit({ type: 'job.ended', jobId: run.job.jobId, runId, sessionId, status, content });
  }
  for (const approvalId of decision.need(runs, run.runId).pendingApprovals ?? []) {
    decision.emit({ type: 'approval.ended', approvalId, status: 'withdrawn' });
  }
  for (const child of run.children ?? []) cancelRun(decision, decision.need(runs, child), { person });
  if (first === run.runId && next !== undefined) beginRun(decision, next);
}
