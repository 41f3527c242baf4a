import { wordDuration } from '@onedoor/config';
import {
  type JobRequest,
  maySeeWatch,
  nameOfActor,
  type Outcome,
  refuse,
  type SchedulerCommandOf,
  type WatchRow,
} from '@onedoor/contracts';
import { knownAgents, settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { type Listener, requestJob } from '../jobs/jobs.ts';
import { post } from '../posts/posts.ts';
import { watchers, watches } from './tables.ts';

const DEFAULT_INTERVAL_MS = 5 * 60_000;
const DEFAULT_LIFETIME_MS = 24 * 3600_000;
const MAX_FAILURES = 5;
const MAX_FINDING_LENGTH = 16_000;
/** The last line of a check, with whatever emphasis a model puts around it. */
const MET = /(?:^|\n)[\s*_`#>]*CONDITION_MET[\s*_`.!]*$/;

export function setWatch(command: SchedulerCommandOf<'watch.set'>, decision: Decision): Outcome {
  const { by: asker, condition } = command;
  const { perPerson = 0, minIntervalMs = 0, maxLifetimeMs = 0 } = settingsOf(decision)?.watches ?? {};
  const { lifetimeMs = Math.min(DEFAULT_LIFETIME_MS, maxLifetimeMs) } = command;
  const { everyMs = Math.max(Math.min(DEFAULT_INTERVAL_MS, Math.floor(lifetimeMs / 2)), minIntervalMs) } = command;
  if ((decision.get(watchers, asker.person)?.active ?? 0) >= perPerson)
    return refuse('limit_reached', `One person can have ${perPerson} watches at a time. Cancel one first.`);
  if (everyMs < minIntervalMs)
    return refuse('invalid', `A watch is checked every ${wordDuration(minIntervalMs)} at most. Check less often.`);
  if (lifetimeMs > maxLifetimeMs)
    return refuse('invalid', `A watch lasts ${wordDuration(maxLifetimeMs)} at most. Let it expire sooner.`);
  if (everyMs >= lifetimeMs) return refuse('invalid', 'It would expire before its first check. Let it last longer.');

  const watch = { watchId: decision.newId('wat'), asker, everyMs, expiresAtMs: decision.nowMs + lifetimeMs };
  decision.emit({ type: 'watch.set', watch, content: { condition } });
  return { result: { watchId: watch.watchId } };
}

export function cancelWatch({ by, watchId }: SchedulerCommandOf<'watch.cancel'>, decision: Decision): Outcome {
  const watch = decision.get(watches, watchId);
  const agent = watch && decision.get(knownAgents, watch.asker.agentId);
  if (!watch || !agent || !maySeeWatch(by, watch, agent, settingsOf(decision)))
    return refuse('not_found', `You have no watch "${watchId}".`);
  if (watch.status === 'active')
    decision.emit({ type: 'watch.ended', watchId, status: 'cancelled', person: nameOfActor(by) });
  return { result: {} };
}

function jobOf({ watchId, asker }: WatchRow, name: string | number): JobRequest {
  return {
    jobId: `${watchId}/${name}`,
    source: { kind: 'watch', id: watchId },
    agentId: asker.agentId,
    as: { kind: 'asker', runId: asker.runId },
    private: asker.private,
  };
}

export function checkIfDue(watchId: string, decision: Decision): void {
  const watch = decision.need(watches, watchId);
  if (watch.nextAtMs === undefined) return;
  // A check that fell due during a downtime is still made.
  if (watch.nextAtMs > watch.expiresAtMs) {
    if (decision.nowMs >= watch.expiresAtMs) giveUp(watch, 'expired', 'It expired before that happened.', decision);
    return;
  }
  if (decision.nowMs < watch.nextAtMs) return;
  decision.emit({ type: 'watch.checking', watchId });
  const task = `Check whether this condition holds now. Change nothing.\n\n${watch.condition}\n\nSay what you found. End with a line of its own: CONDITION_MET if it holds, or else NOT_YET.`;
  requestJob(decision, { ...jobOf(watch, watch.checks + 1), silent: true }, { task });
}

function giveUp(watch: WatchRow, status: 'expired' | 'failed', why: string, decision: Decision): void {
  decision.emit({ type: 'watch.ended', watchId: watch.watchId, status });
  const notice = `I have stopped watching for this: ${watch.condition}\n\n${why}`;
  if (watch.asker.to) tell(watch, notice, decision);
  // A conversation that is in no room can be told only by a turn.
  else requestJob(decision, { ...jobOf(watch, 'end'), resumes: true }, { task: `Tell the person: ${notice}` });
}

function tell({ watchId, asker: { to, agentId } }: WatchRow, text: string, decision: Decision): void {
  if (to) post(decision, [to], text, { source: { kind: 'watch', id: watchId }, agentId });
}

export const watchListener: Listener = {
  onEnded({ source, resumes }, { status, refused, response = '', error = '' }, decision) {
    const watch = decision.need(watches, source.id);
    const { watchId, condition } = watch;
    if (resumes && refused)
      tell(watch, `This has happened: ${condition}\n\nI cannot go on with it. ${error}`, decision);
    if (watch.status !== 'active') return;

    const failed = status !== 'completed';
    if (!failed && MET.test(response.trimEnd().slice(-100))) {
      decision.emit({ type: 'watch.ended', watchId, status: 'met' });
      const finding = response.slice(0, Math.min(response.lastIndexOf('CONDITION_MET'), MAX_FINDING_LENGTH)).trim();
      const task = `The condition that you were watching for now holds: ${condition}\n\nThe check found:\n${finding}\n\nTell the person, and go on with what they asked for.`;
      requestJob(decision, { ...jobOf(watch, 'end'), resumes: true }, { task });
    } else if (refused === 'forbidden' || (failed && watch.failures + 1 >= MAX_FAILURES)) {
      giveUp(watch, 'failed', `I cannot check it. ${error}`.trim(), decision);
    } else decision.emit({ type: 'watch.checked', watchId, failed });
  },
};
