import {
  type Destination,
  type Mailing,
  type OutboxEvent,
  type PartRow,
  PLATFORM_TIMEOUT_MS,
  type PostFormat,
  type PostLimits,
} from '@onedoor/contracts';
import type { Decision as AnyDecision } from '@onedoor/log';
import { splitInert } from '@onedoor/markdown';

/** The fence stops appends, not requests. So a send starts only this soon after its record. */
export const SEND_DEADLINE_MS = 2000;
/** By then, any request that an earlier leader made is over. */
export const INHERITED_WAIT_MS = SEND_DEADLINE_MS + PLATFORM_TIMEOUT_MS;
/** Time for a post whose response was lost to show in its thread. */
export const SETTLE_MS = 1000;
export const RATE_LIMITED = 'The platform asked us to slow down.';

const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 15_000;
const MIN_TRIES_TO_REPLACE = 5;

export interface Policy {
  /** A reply older than this is more likely to confuse than to help. */
  maxAgeMs(): number;
  previewsPerMinute(): number;
  limits: Record<string, PostLimits>;
  /** Absent while no run is mailed. */
  mailing?: Mailing;
}

export type Decision = AnyDecision<OutboxEvent>;

export function backoffMs(tries: number): number {
  return Math.min(FIRST_BACKOFF_MS * 2 ** (tries - 1), MAX_BACKOFF_MS);
}

export function isTooOld(part: PartRow, decision: Decision, policy: Policy): boolean {
  // However late, a whole answer is better than the half that is showing.
  if (part.replaces && part.tries < MIN_TRIES_TO_REPLACE) return false;
  return decision.nowMs - part.requestedAtMs > policy.maxAgeMs();
}

export function cutToFit(
  policy: Policy,
  to: Destination,
  format: PostFormat,
  text: string,
  atMost = Infinity,
): string[] {
  const { limit, measure } = policy.limits[to.platform]?.[format] ?? { limit: text.length };
  return splitInert(text, Math.min(limit, atMost), measure);
}

/** How long a post in doubt is left before it is looked for. A platform that let it time out may still be at work on it. */
export function doubtMs(tries: number, tookMs: number): number {
  return tookMs >= PLATFORM_TIMEOUT_MS ? 2 * PLATFORM_TIMEOUT_MS : Math.max(SETTLE_MS, backoffMs(tries));
}
