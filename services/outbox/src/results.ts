import type { OutboxEvent, PartRow, PostFormat, PostResult } from '@onedoor/contracts';
import { POST_ID_PREFIX } from '@onedoor/contracts';
import { advance, isNewPost } from './advance.ts';
import { updateCards } from './cards.ts';
import {
  backoffMs,
  cutToFit,
  type Decision,
  doubtMs,
  INHERITED_WAIT_MS,
  isTooOld,
  type Policy,
  RATE_LIMITED,
} from './policy.ts';
import { holds, keyOfRoom, parts } from './tables.ts';

const MAX_RATE_JITTER_MS = 60_000;
const MIN_RECUT_LENGTH = 500;
/** The reply links to the file, so its upload may not hold up the thread for long. */
const MAX_UPLOAD_TRIES = 6;

type Landing = Pick<Extract<OutboxEvent, { type: 'part.sent' }>, 'first' | 'later'>;

export interface PartResult {
  partId: string;
  tries: number;
  /** `inherited` is a send that an earlier leader recorded, and may still be making. */
  outcome: PostResult | { kind: 'inherited' } | { kind: 'staged'; fileId: string };
}

export function takeResult({ partId, tries, outcome }: PartResult, decision: Decision, policy: Policy): void {
  const part = decision.need(parts, partId);
  if (part.tries !== tries || (part.status !== 'sending' && part.status !== 'checking')) return;
  if (outcome.kind === 'sent') {
    decision.emit({ type: 'part.sent', partId, messageId: outcome.messageId, ...landing(part, outcome.room) });
    if (part.card) updateCards(part.card.approvalId, decision, policy);
  } else if (outcome.kind === 'staged') decision.emit({ type: 'part.staged', partId, fileId: outcome.fileId });
  else if ('cause' in outcome && isDispensable(part, outcome.kind)) {
    decision.emit({ type: 'part.skipped', partId, reason: outcome.cause });
  } else takeSetback(part, outcome, decision, policy);
  advance(part.to, decision, policy);
}

/** An upload, or a card's outcome, loses no answer when it is given up. */
function isDispensable({ file, card, tries }: PartRow, kind: PostResult['kind']): boolean {
  if (file) return tries >= MAX_UPLOAD_TRIES || (kind !== 'unknown' && kind !== 'not-sent');
  return card?.outcome !== undefined && kind === 'refused';
}

type Setback = Exclude<PartResult['outcome'], { kind: 'sent' | 'staged' }>;

function takeSetback(part: PartRow, outcome: Setback, decision: Decision, policy: Policy): void {
  const { partId, tries } = part;
  const checking = part.status === 'checking';
  const postpone = (waitMs: number, doubtful: boolean, reason: string): void => {
    // Writing over a message is safe to repeat, so it is never in doubt.
    const inDoubt = doubtful && !part.replaces;
    decision.emit({ type: 'part.postponed', partId, untilMs: decision.nowMs + Math.round(waitMs), inDoubt, reason });
  };
  const die = (reason: string): void => decision.emit({ type: 'part.died', partId, reason });

  switch (outcome.kind) {
    case 'inherited':
      postpone(INHERITED_WAIT_MS, true, 'The outbox stopped while it was being sent.');
      break;
    case 'not-sent':
      postpone(checking ? 0 : backoffMs(tries), false, checking ? (part.reason ?? outcome.cause) : outcome.cause);
      break;
    case 'unknown':
      if (checking && isTooOld(part, decision, policy)) die(`It may or may not have been posted. ${outcome.cause}`);
      else
        postpone(
          doubtMs(tries, checking || part.replaces ? 0 : decision.nowMs - (part.triedAtMs ?? 0)),
          true,
          outcome.cause,
        );
      break;
    case 'rate-limited': {
      // A limit on reading does not hold back posts.
      if (!checking && isNewPost(part)) holdRoom(part, outcome.retryAfterMs, decision);
      // Those that are turned away again and again spread out, or they would all return at the same instant.
      const jitterMs = tries < 2 ? 0 : decision.random() * Math.min(500 * 2 ** (tries - 2), MAX_RATE_JITTER_MS);
      postpone(outcome.retryAfterMs + jitterMs, checking, RATE_LIMITED);
      break;
    }
    case 'refused':
      if (part.replaces) decision.emit({ type: 'part.detached', partId, reason: outcome.cause });
      else die(checking ? `It may or may not have been posted. ${outcome.cause}` : outcome.cause);
      break;
    default: {
      const length = part.text?.length ?? 0;
      if (outcome.kind === 'too-long' && length >= MIN_RECUT_LENGTH)
        recut(part, part.format, length * 0.6, decision, policy);
      else if (part.format === 'markdown' && length > 0) recut(part, 'plain', Infinity, decision, policy);
      else die(outcome.cause);
    }
  }
}

function landing({ partId, deliveryId, runId, to, movedTo }: PartRow, room = movedTo ?? to.room): Landing {
  const place = { platform: to.platform, workspace: to.workspace, room, thread: to.thread };
  if (partId === `${deliveryId}.0`) return { first: { deliveryId, runId, place } };
  return deliveryId.startsWith(POST_ID_PREFIX) ? { later: { deliveryId, runId, place } } : {};
}

function holdRoom({ to }: PartRow, waitMs: number, decision: Decision): void {
  const room = keyOfRoom(to);
  const untilMs = decision.nowMs + Math.ceil(waitMs);
  if ((decision.get(holds, room)?.untilMs ?? 0) < untilMs) decision.emit({ type: 'room.held', room, untilMs });
}

function recut(part: PartRow, format: PostFormat, atMost: number, decision: Decision, policy: Policy): void {
  const texts = cutToFit(policy, part.to, format, part.text ?? '', Math.floor(atMost));
  decision.emit({ type: 'part.recut', partId: part.partId, format, parts: texts.length, content: { texts } });
}
