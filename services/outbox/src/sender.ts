import type { PartRow, Platforms } from '@onedoor/contracts';
import type { Performer } from '@onedoor/log';
import type { Logger } from '@onedoor/telemetry';
import { type PartResult, SEND_DEADLINE_MS } from './results.ts';
import type { PartEffect } from './tables.ts';

/** At this many requests in flight, no new delivery is taken in. */
const MAX_IN_FLIGHT = 1000;

export function newSender(platforms: Platforms, logger: Logger): Performer<PartEffect, PartResult> {
  let inFlight = 0;
  return {
    start({ part }, { resumed, finish }) {
      const { partId, tries } = part;
      inFlight++;
      void perform(platforms, part, resumed).then((outcome) => {
        inFlight--;
        if ('cause' in outcome) logger.warn({ partId, tries, outcome: outcome.kind }, outcome.cause);
        finish({ partId, tries, outcome });
      });
      return undefined;
    },
    isSaturated: () => inFlight >= MAX_IN_FLIGHT,
    isBusy: () => inFlight > 0,
  };
}

async function perform(platforms: Platforms, part: PartRow, resumed: boolean): Promise<PartResult['outcome']> {
  const { partId: id, to, author, format, text = '', status, firstSentAtMs = 0, triedAtMs = 0 } = part;
  if (resumed && status === 'sending') return { kind: 'inherited' };
  const platform = platforms(to.platform, to.workspace);
  if (!platform) {
    return {
      kind: status === 'sending' ? 'not-sent' : 'unknown',
      cause: `The config has no "${to.platform}" section.`,
    };
  }
  const post = { id, to: part.movedTo ? { ...to, room: part.movedTo } : to, author, format, text, card: part.card };
  if (part.replaces) return platform.replace(post, part.replaces);
  return status === 'sending' ? platform.post(post, triedAtMs + SEND_DEADLINE_MS) : platform.find(post, firstSentAtMs);
}
