import { type OutboxEvent, POST_ID_PREFIX } from '@onedoor/contracts';
import type { Decision, SliceEvolvers } from '../decision.ts';
import { keyOfThread, threads } from '../routing/tables.ts';
import { runs } from '../runs/tables.ts';

// A reply under an automation's post reaches its agent, in a session of that thread's own.

const MAX_QUOTED_LENGTH = 100_000;

/** Only an outbox commit with this text is parsed, so that ordinary replies cost the coordinator nothing more. */
export const SCHEDULED_POST_MARKER = `"deliveryId":"${POST_ID_PREFIX}_`;

export type PartSent = Extract<OutboxEvent, { type: 'part.sent' }>;

export const scheduledPostEvolvers = {
  'thread.opened': ({ thread, agentId, runId }, rows) => rows.put(threads, thread, { agentId, postOf: runId }),
} satisfies SliceEvolvers;

export function followPost({ first, later, messageId }: PartSent, decision: Decision): void {
  const landing = first ?? later;
  if (!landing?.runId || !messageId || !landing.deliveryId.startsWith(POST_ID_PREFIX)) return;
  const run = decision.get(runs, landing.runId);
  if (run?.job?.source.kind !== 'automation') return;
  const thread = keyOfThread(decision, { ...landing.place, thread: landing.place.thread ?? messageId });
  if (!decision.get(threads, thread))
    decision.emit({ type: 'thread.opened', thread, agentId: run.agentId, runId: run.runId });
}

/** Gives a thread's first turn the whole post. The task behind it stays with those who may see the automation. */
export function briefOnPost(thread: string, runId: string, decision: Decision): void {
  const postOf = decision.get(threads, thread)?.postOf;
  const response = postOf && decision.get(runs, postOf)?.response;
  if (!response) return;
  const earlier = `Your scheduled post: ${response.slice(0, MAX_QUOTED_LENGTH)}`;
  decision.emit({ type: 'run.briefed', runId, content: { earlier } });
}
