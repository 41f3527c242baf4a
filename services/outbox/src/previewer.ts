import { setTimeout as sleep } from 'node:timers/promises';
import type { Couriers, Place, PreviewRow } from '@onedoor/contracts';
import type { Log } from '@onedoor/log';
import { LiveReply } from './live-reply.ts';
import { Pacer } from './pacer.ts';
import { INHERITED_WAIT_MS, type Policy, SEND_DEADLINE_MS } from './policy.ts';
import type { PreviewResult } from './previews.ts';

interface Followed {
  live: LiveReply;
  /** How many of its effects are running. One gives way to the next as its row changes. */
  effects: number;
  /** An earlier leader's edit may land until then. */
  unsettledUntilMs: number;
}

/** Performs what the rows of previews call for, for one term. */
export class Previewer {
  readonly #followed = new Map<string, Followed>();
  readonly #pacers = new Map<string, Pacer>();
  readonly #log: Log;
  readonly #couriers: Couriers;
  readonly #policy: Policy;

  constructor(log: Log, couriers: Couriers, policy: Policy) {
    this.#log = log;
    this.#couriers = couriers;
    this.#policy = policy;
  }

  pacerOf({ platform, workspace }: Place): Pacer {
    const key = `${platform}:${workspace}`;
    const pacer = this.#pacers.get(key) ?? new Pacer();
    this.#pacers.set(key, pacer);
    return pacer;
  }

  /** Gives the outcome to record, if there comes to be one, and the function that stops the effect. */
  start(row: PreviewRow, resumed: boolean): { outcome: Promise<PreviewResult['outcome'] | undefined>; stop?(): void } {
    const { previewId, to } = row;
    const previews = this.#couriers(to.platform, to.workspace)?.previews;
    if (!previews) {
      const awaited = row.status === 'opening' || row.status === 'checking';
      return {
        outcome: Promise.resolve(awaited ? { kind: 'unknown', cause: 'Its platform is not set up.' } : undefined),
      };
    }
    const followed = this.#followed.get(previewId) ?? {
      live: new LiveReply(row, { log: this.#log, policy: this.#policy, pacer: this.pacerOf(to), previews }),
      effects: 0,
      unsettledUntilMs: resumed && row.status === 'showing' ? Date.now() + INHERITED_WAIT_MS : 0,
    };
    this.#followed.set(previewId, followed);
    followed.effects++;
    return {
      outcome: perform(followed.live, row, resumed),
      stop: () => queueMicrotask(() => void (--followed.effects === 0 && this.end(previewId))),
    };
  }

  /** Resolves once its message may be written over. */
  async end(previewId: string): Promise<void> {
    const followed = this.#followed.get(previewId);
    if (!followed) return;
    await followed.live.end();
    const waitMs = followed.unsettledUntilMs - Date.now();
    if (waitMs > 0) await sleep(waitMs, undefined, { ref: false });
    this.#followed.delete(previewId);
  }
}

async function perform(
  live: LiveReply,
  { status, openedAtMs = 0, messageId = '' }: PreviewRow,
  resumed: boolean,
): Promise<PreviewResult['outcome'] | undefined> {
  if (status === 'opening') return resumed ? { kind: 'inherited' } : live.open(openedAtMs + SEND_DEADLINE_MS);
  if (status === 'checking') return live.find(openedAtMs);
  if (status === 'showing') await live.follow(messageId);
  else live.showStatus();
  return status === 'watching' && (await live.untilReady()) ? { kind: 'ready' } : undefined;
}
