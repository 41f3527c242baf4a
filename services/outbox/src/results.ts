import {
  type OutboxEvent,
  type PartRow,
  PLATFORM_TIMEOUT_MS,
  type PostFormat,
  type PostResult,
} from '@onedoor/contracts';
import { updateCards } from './cards.ts';
import { advance, cutToFit, type Decision, isTooOld, type Policy, RATE_LIMITED } from './deliveries.ts';
import { holds, keyOfRoom, parts } from './tables.ts';

/** The fence stops appends, not requests. So a send starts only this soon after its record. */
export const SEND_DEADLINE_MS = 2000;
/** Time for a post whose response was lost to show in its thread. */
const SETTLE_MS = 1000;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 15_000;
const MAX_RATE_JITTER_MS = 60_000;
const MIN_RECUT_LENGTH = 500;

type Landing = Extract<OutboxEvent, { type: 'part.sent' }>['first'];

export interface PartResult {
  partId: string;
  tries: number;
  /** `inherited` is a send that an earlier leader recorded, and may still be making. */
  outcome: PostResult | { kind: 'inherited' };
}

export function takeResult({ partId, tries, outcome }: PartResult, decision: Decision, policy: Policy): void {
  const part = decision.need(parts, partId);
  if (part.tries !== tries || (part.status !== 'sending' && part.status !== 'checking')) return;
  const checking = part.status === 'checking';
  const postpone = (waitMs: number, inDoubt: boolean, reason: string): void =>
    decision.emit({ type: 'part.postponed', partId, untilMs: decision.nowMs + Math.round(waitMs), inDoubt, reason });
  const die = (reason: string): void => decision.emit({ type: 'part.died', partId, reason });
  const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** (tries - 1), MAX_BACKOFF_MS);

  switch (outcome.kind) {
    case 'sent':
      decision.emit({ type: 'part.sent', partId, messageId: outcome.messageId, first: landing(part, outcome.room) });
      if (part.card) updateCards(part.card.approvalId, decision, policy);
      break;
    case 'inherited':
      postpone(SEND_DEADLINE_MS + PLATFORM_TIMEOUT_MS, true, 'The outbox stopped while it was being sent.');
      break;
    case 'not-sent':
      postpone(checking ? 0 : backoffMs, false, checking ? (part.reason ?? outcome.cause) : outcome.cause);
      break;
    case 'unknown':
      if (checking && isTooOld(part, decision, policy)) die(`It may or may not have been posted. ${outcome.cause}`);
      else postpone(Math.max(SETTLE_MS, backoffMs), true, outcome.cause);
      break;
    case 'rate-limited': {
      // A limit on reading does not hold back posts.
      if (!checking) holdRoom(part, outcome.retryAfterMs, decision);
      // Those that are turned away again and again spread out, or they would all return at the same instant.
      const jitterMs = tries < 2 ? 0 : decision.random() * Math.min(500 * 2 ** (tries - 2), MAX_RATE_JITTER_MS);
      postpone(outcome.retryAfterMs + jitterMs, checking, RATE_LIMITED);
      break;
    }
    case 'refused':
      die(checking ? `It may or may not have been posted. ${outcome.cause}` : outcome.cause);
      break;
    default: {
      const length = part.text?.length ?? 0;
      if (outcome.kind === 'too-long' && length >= MIN_RECUT_LENGTH)
        recut(part, part.format, length * 0.6, decision, policy);
      else if (part.format === 'markdown') recut(part, 'plain', Infinity, decision, policy);
      else die(outcome.cause);
    }
  }
  advance(part.to, decision, policy);
}

function landing({ partId, deliveryId, runId, to, movedTo }: PartRow, room = movedTo ?? to.room): Landing {
  if (partId !== `${deliveryId}.0`) return undefined;
  return { deliveryId, runId, place: { platform: to.platform, workspace: to.workspace, room, thread: to.thread } };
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
