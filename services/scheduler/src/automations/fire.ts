import { catchUp, nextFire } from '@onedoor/config';
import { type AutomationRow, beforeSilence, type FireFacts, idOfFire, type Target } from '@onedoor/contracts';
import { knownAgents } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { type Listener, requestJob } from '../jobs/jobs.ts';
import { placesOfPerson, post } from '../posts/posts.ts';
import { automations, fires } from './tables.ts';

export function fireIfDue(automationId: string, decision: Decision): void {
  const row = decision.get(automations, automationId);
  if (row?.nextAtMs === undefined || row.nextAtMs > decision.nowMs) return;
  if (decision.get(knownAgents, row.agentId)?.retired) {
    decision.emit({ type: 'automation.removed', automationId });
    return;
  }
  const { schedule, offsetMs, nextAtMs: dueAtMs } = row;
  const { latestMs, missed } = catchUp(schedule, dueAtMs, decision.nowMs, offsetMs);
  const at = (scheduledAtMs: number): Omit<FireFacts, 'status'> => ({
    fireId: idOfFire(automationId, scheduledAtMs),
    automationId,
    scheduledAtMs,
  });
  if (missed > 0) {
    const content = { reason: 'The scheduler was not running.' };
    decision.emit({ type: 'fire.recorded', fire: { ...at(dueAtMs), status: 'missed', missed }, content });
  }
  // A clock that was set back can bring a time round again.
  if (!decision.get(fires, at(latestMs).fireId)) startFire(row, at(latestMs), decision);
  decision.emit({ type: 'automation.scheduled', automationId, nextAtMs: nextFire(schedule, latestMs, offsetMs) });
}

export function startFire(row: AutomationRow, fire: Omit<FireFacts, 'status'>, decision: Decision): void {
  if (row.running) {
    const content = { reason: 'The last fire was still running.' };
    decision.emit({ type: 'fire.recorded', fire: { ...fire, status: 'skipped' }, content });
    return;
  }
  const { agentId, as, to, postsAs, author, timeoutMs, maxRetries, task, playbook } = row;
  decision.emit({ type: 'fire.recorded', fire: { ...fire, status: 'running', agentId, author, to, postsAs } });
  const source = { kind: 'automation', id: fire.fireId } as const;
  const job = { jobId: fire.fireId, source, agentId, as, private: row.private, timeoutMs, maxRetries };
  requestJob(decision, job, { task, playbook });
}

// A fire answers where it was meant to when it began, so an edit cannot turn a private answer to another place.
export const fireListener: Listener = {
  onStarted: ({ jobId: fireId }, runId, decision) => decision.emit({ type: 'fire.started', fireId, runId }),

  onEnded({ jobId: fireId, source, agentId }, { status, refused, runId, response = '', error }, decision) {
    const { automationId, to = [], postsAs } = decision.need(fires, fireId);
    // Whoever switched the agent off knows why it is quiet.
    const ending = refused === 'disabled' ? 'skipped' : status;
    decision.emit({ type: 'fire.ended', fireId, status: ending, runId, content: { reason: error } });
    if (ending === 'completed' && response.trim() !== '' && beforeSilence(response) === undefined)
      post(decision, to, response.trimEnd(), { source, agentId, runId, postsAs });
    if (ending !== 'failed') return;

    const stops = refused === 'forbidden' && decision.get(automations, automationId) !== undefined;
    if (stops) {
      decision.emit({ type: 'automation.switched', automationId, enabled: false, person: 'scheduler' });
      decision.emit({ type: 'automation.scheduled', automationId });
    }
    const notice = `The automation \`${automationId}\` failed${stops ? ', and is now disabled' : ''}. ${error}`;
    post(decision, stops ? ['owner'] : to, notice, { source, agentId, postsAs });
  },

  onUndelivered(source, cause, decision) {
    const { fireId, automationId, agentId, author = '' } = decision.need(fires, source.id);
    decision.emit({ type: 'fire.ended', fireId, status: 'failed', content: { reason: cause } });
    const to: Target[] = author.includes('@') ? placesOfPerson(decision, author) : ['owner'];
    post(decision, to, `The automation \`${automationId}\` could not post. ${cause}`, { source, agentId });
  },
};
