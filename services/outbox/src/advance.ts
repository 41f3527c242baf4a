import type { Destination, PartRow } from '@onedoor/contracts';
import { type Decision, isTooOld, type Policy, RATE_LIMITED } from './policy.ts';
import { holds, keyOfLane, keyOfRoom, lanes, parts, previews, redirects } from './tables.ts';

/** Moves the head of a thread's lane on, unless it is in flight or waits for its time. */
export function advance(to: Destination, decision: Decision, policy: Policy): void {
  for (let lane = decision.get(lanes, keyOfLane(to)); lane; lane = decision.get(lanes, keyOfLane(to))) {
    const part = decision.need(parts, lane.head);
    const { partId } = part;
    if (part.status !== 'waiting' || (part.untilMs ?? 0) > decision.nowMs) return;
    const preview = part.preview && decision.get(previews, part.preview.previewId);
    if (preview) {
      // Until its opening is settled, nobody knows whether there is a message to write over.
      if (preview.status === 'opening' || preview.status === 'doubted' || preview.status === 'checking') return;
      decision.emit({ type: 'preview.closed', previewId: preview.previewId, partId });
    } else if (part.preview?.onlyIfShown && !part.replaces) {
      decision.emit({ type: 'part.skipped', partId, reason: 'No preview was showing.' });
    } else if (part.text === undefined && !part.removes) {
      decision.emit({ type: 'part.skipped', partId, reason: 'Its text was erased.' });
    } else if (!part.inDoubt && isTooOld(part, decision, policy)) {
      const reason = `It could not be sent within delivery.maxAge. ${part.reason ?? ''}`.trim();
      decision.emit({ type: part.file ? 'part.skipped' : 'part.died', partId, reason });
    } else {
      begin(part, decision);
      return;
    }
  }
}

function begin(part: PartRow, decision: Decision): void {
  const { partId, to } = part;
  const movedTo = decision.get(redirects, keyOfRoom(to))?.to;
  if (movedTo && movedTo !== part.movedTo) decision.emit({ type: 'part.redirected', partId, room: movedTo });
  const heldUntilMs = isNewPost(part) ? (decision.get(holds, keyOfRoom(to))?.untilMs ?? 0) : 0;
  if (part.inDoubt) decision.emit({ type: 'part.checking', partId });
  else if (heldUntilMs <= decision.nowMs) decision.emit({ type: 'part.sending', partId });
  else decision.emit({ type: 'part.postponed', partId, untilMs: heldUntilMs, inDoubt: false, reason: RATE_LIMITED });
}

/** A room's rate limit is on these. Edits and uploads have their own. */
export function isNewPost({ replaces, file }: PartRow): boolean {
  return !replaces && !file;
}
