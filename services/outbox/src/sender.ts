import type { Couriers, PartRow } from '@onedoor/contracts';
import type { Log, Performer } from '@onedoor/log';
import type { Logger } from '@onedoor/telemetry';
import type { Policy } from './policy.ts';
import { Previewer } from './previewer.ts';
import type { PartResult } from './results.ts';
import type { Result } from './rules.ts';
import { sendPart } from './send-part.ts';
import type { Effect } from './tables.ts';

/** At this many requests in flight, no new delivery is taken in. */
const MAX_IN_FLIGHT = 1000;

export function newSender(log: Log, couriers: Couriers, policy: Policy, logger: Logger): Performer<Effect, Result> {
  const previewer = new Previewer(log, couriers, policy);
  let inFlight = 0;

  async function perform(part: PartRow, resumed: boolean): Promise<PartResult['outcome']> {
    const { to, status } = part;
    if (resumed && status === 'sending') return { kind: 'inherited' };
    const courier = couriers(to.platform, to.workspace);
    if (!courier) {
      const cause = `The config has no "${to.platform}" section, or the app is not installed in that workspace.`;
      return { kind: status === 'sending' ? 'not-sent' : 'unknown', cause };
    }
    if (part.preview && part.replaces) await previewer.end(part.preview.previewId);
    const outcome = await sendPart(courier, log.files, part);
    if (outcome.kind === 'rate-limited') previewer.pacerOf(to).giveWay(outcome.retryAfterMs);
    return outcome;
  }

  return {
    start(effect, { resumed, finish }) {
      if ('mailing' in effect) {
        if (!policy.mailing) finish({ mailing: false });
        return undefined;
      }
      if ('preview' in effect) {
        const { previewId, tries, status } = effect.preview;
        const { outcome: settled, stop } = previewer.start(effect.preview, resumed);
        const weight = status === 'opening' ? 1 : 0;
        inFlight += weight;
        void settled.then((outcome) => {
          inFlight -= weight;
          if (outcome && 'cause' in outcome) logger.warn({ previewId, outcome: outcome.kind }, outcome.cause);
          if (outcome) finish({ previewId, tries, outcome });
        });
        return stop;
      }
      const { partId, tries } = effect.part;
      inFlight++;
      void perform(effect.part, resumed).then((outcome) => {
        inFlight--;
        if ('cause' in outcome) logger.warn({ partId, tries, outcome: outcome.kind }, outcome.cause);
        finish({ partId, tries, outcome });
      });
      return undefined;
    },
    onResumed() {
      if (!policy.mailing) return;
      const body = { type: 'mailing.start', sinceMs: policy.mailing.sinceMs } as const;
      // If NATS is away, so is this term, and the next one asks again.
      log.commands.store('outbox', { body }).catch(() => {});
    },
    isSaturated: () => inFlight >= MAX_IN_FLIGHT,
    isBusy: () => inFlight > 0,
  };
}
