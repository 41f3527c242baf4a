import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@onedoor/contracts';
import { readPublished } from '@onedoor/gchat';
import type { Logger } from '@onedoor/telemetry';
import { type Intake, takePublished } from './take-news.ts';

/** Few enough to be stored well within Pub/Sub's 10 s. */
const MAX_MESSAGES = 50;
const PULL_TIMEOUT_MS = 120_000;
const IDLE_PAUSE_MS = 100;
const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 30_000;

/** Takes events from a Pub/Sub subscription, which needs no public address. Each is acknowledged once it is stored. */
export class Puller {
  downBecause: string | undefined;
  readonly #stopping = new AbortController();
  readonly #done: Promise<void>;

  constructor(intake: Intake, subscription: string, logger: Logger) {
    this.#done = this.#run(intake, subscription, logger);
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#done;
  }

  async #run(intake: Intake, subscription: string, logger: Logger): Promise<void> {
    const { signal } = this.#stopping;
    const pause = (durationMs: number): Promise<void> => sleep(durationMs, undefined, { signal }).catch(() => {});
    for (let failures = 0; !signal.aborted; ) {
      try {
        if (failures > 0) await this.#pull(intake, subscription, true);
        [failures, this.downBecause] = [0, undefined];
        if ((await this.#pull(intake, subscription, false)) === 0) await pause(IDLE_PAUSE_MS);
      } catch (error) {
        if (signal.aborted) return;
        const cause = `cannot take events from ${subscription}. ${messageOf(error)}`;
        if (failures > 0 && cause !== this.downBecause) logger.warn(`Onedoor ${cause} "onedoor doctor" names the fix.`);
        // Google ends a long wait with an error now and then.
        if (failures > 0) this.downBecause = cause;
        await pause(Math.min(FIRST_PAUSE_MS * 2 ** failures++, MAX_PAUSE_MS));
      }
    }
  }

  /** After a fault it does not wait for messages, so that it is soon known to be over. */
  async #pull(intake: Intake, subscription: string, returnImmediately: boolean): Promise<number> {
    const { subscriptions } = (await intake.app.google.pubsub()).projects;
    const { data } = await subscriptions.pull(
      { subscription, requestBody: { maxMessages: MAX_MESSAGES, returnImmediately } },
      { timeout: PULL_TIMEOUT_MS, signal: this.#stopping.signal },
    );
    const received = data.receivedMessages ?? [];
    const [stored, faults]: [string[], unknown[]] = [[], []];
    // One at a time, to keep their order. One that fails comes again at its deadline, and holds up no other.
    for (const { ackId, message } of received) {
      await takePublished(intake, readPublished(message)).then(
        () => stored.push(ackId ?? ''),
        (error) => faults.push(error),
      );
    }
    if (stored.length > 0) await subscriptions.acknowledge({ subscription, requestBody: { ackIds: stored } });
    else if (faults.length > 0) throw faults[0];
    return received.length;
  }
}
