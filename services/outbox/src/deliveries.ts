import { type DeliveryRequested, type OutboxCommand, type Outcome, type Recorded, refuse } from '@onedoor/contracts';
import { makeInert, repairLinks } from '@onedoor/markdown';
import { advance } from './advance.ts';
import { cutToFit, type Decision, type Policy } from './policy.ts';
import { parts } from './tables.ts';

export function acceptDelivery(request: Recorded<DeliveryRequested>, decision: Decision, policy: Policy): void {
  const { deliveryId, runId, to, author, card, preview, content, atMs: requestedAtMs } = request;
  const texts = cutToFit(policy, to, 'markdown', makeInert(repairLinks(content?.text ?? '')));
  if (texts.length === 0) return;
  const files = to.onlyFor ? undefined : content?.files?.slice(0, policy.limits[to.platform]?.files ?? 0);
  decision.emit({
    type: 'delivery.accepted',
    ...{ deliveryId, runId, to, author, card, preview, requestedAtMs },
    parts: texts.length,
    files: files?.map(({ digest }) => digest),
    content: { texts: [...texts, ...(files ?? []).map(({ name }) => name)] },
  });
  advance(to, decision, policy);
}

export function settleDeadLetter(
  { type, partId }: Extract<OutboxCommand, { partId: string }>,
  decision: Decision,
  policy: Policy,
): Outcome {
  const part = decision.get(parts, partId);
  if (part?.status !== 'dead') {
    return refuse('not_found', `There is no dead letter "${partId}". "onedoor dead-letters list" shows them.`);
  }
  decision.emit({ type: type === 'delivery.retry' ? 'part.revived' : 'part.discarded', partId });
  advance(part.to, decision, policy);
  return { result: {} };
}
