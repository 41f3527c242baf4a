import {
  type DeliveryRequested,
  type Destination,
  type OutboxCommand,
  type OutboxEvent,
  type Outcome,
  type PartRow,
  type PostFormat,
  type PostLimits,
  type Recorded,
  refuse,
} from '@onedoor/contracts';
import type { Decision as AnyDecision } from '@onedoor/log';
import { makeInert, repairLinks, splitMarkdown } from '@onedoor/markdown';
import { holds, keyOfLane, keyOfRoom, lanes, parts, redirects } from './tables.ts';

export interface Policy {
  /** A reply older than this is more likely to confuse than to help. */
  maxAgeMs(): number;
  limits: Record<string, PostLimits>;
}

export type Decision = AnyDecision<OutboxEvent>;

export function cutToFit(
  policy: Policy,
  to: Destination,
  format: PostFormat,
  text: string,
  atMost = Infinity,
): string[] {
  const { limit, measure } = policy.limits[to.platform]?.[format] ?? { limit: text.length };
  return splitMarkdown(text, Math.min(limit, atMost), measure);
}

export function acceptDelivery(request: Recorded<DeliveryRequested>, decision: Decision, policy: Policy): void {
  const { deliveryId, runId, to, author, card, atMs: requestedAtMs } = request;
  const texts = cutToFit(policy, to, 'markdown', makeInert(repairLinks(request.content?.text ?? '')));
  if (texts.length === 0) return;
  const accepted = { deliveryId, runId, to, author, card, requestedAtMs, parts: texts.length };
  decision.emit({ type: 'delivery.accepted', ...accepted, content: { texts } });
  advance(to, decision, policy);
}

/** Moves the head of a thread's lane on, unless it is in flight or waits for its time. */
export function advance(to: Destination, decision: Decision, policy: Policy): void {
  for (let lane = decision.get(lanes, keyOfLane(to)); lane; lane = decision.get(lanes, keyOfLane(to))) {
    const part = decision.need(parts, lane.head);
    const { partId } = part;
    if (part.status !== 'waiting' || (part.untilMs ?? 0) > decision.nowMs) return;
    if (!part.inDoubt && isTooOld(part, decision, policy)) {
      const reason = `It could not be sent within delivery.maxAge. ${part.reason ?? ''}`.trim();
      decision.emit({ type: 'part.died', partId, reason });
      continue;
    }
    const movedTo = decision.get(redirects, keyOfRoom(to))?.to;
    if (movedTo && movedTo !== part.movedTo) decision.emit({ type: 'part.redirected', partId, room: movedTo });
    const heldUntilMs = decision.get(holds, keyOfRoom(to))?.untilMs ?? 0;
    if (part.inDoubt) decision.emit({ type: 'part.checking', partId });
    else if (heldUntilMs <= decision.nowMs) decision.emit({ type: 'part.sending', partId });
    else decision.emit({ type: 'part.postponed', partId, untilMs: heldUntilMs, inDoubt: false, reason: RATE_LIMITED });
    return;
  }
}

export const RATE_LIMITED = 'The platform asked us to slow down.';

export function isTooOld(part: PartRow, decision: Decision, policy: Policy): boolean {
  return decision.nowMs - part.requestedAtMs > policy.maxAgeMs();
}

export function settleDeadLetter({ type, partId }: OutboxCommand, decision: Decision, policy: Policy): Outcome {
  const part = decision.get(parts, partId);
  if (part?.status !== 'dead') {
    return refuse('not_found', `There is no dead letter "${partId}". "onedoor dead-letters list" shows them.`);
  }
  decision.emit({ type: type === 'delivery.retry' ? 'part.revived' : 'part.discarded', partId });
  advance(part.to, decision, policy);
  return { result: {} };
}
