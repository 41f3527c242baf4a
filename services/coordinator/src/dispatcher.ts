import { createInbox } from '@nats-io/transport-node';
import {
  HEARTBEAT_INTERVAL_MS,
  type Heartbeat,
  idOfAttempt,
  type Offer,
  type Orders,
  runnerSubjects,
} from '@onedoor/contracts';
import { type Log, pack } from '@onedoor/log';

// Time is counted in ticks, and only while NATS is in reach, so that our own outage or freeze loses no attempt.
const RUNNER_GONE_AFTER_TICKS = 3;
const ATTEMPT_LOST_AFTER_TICKS = 7;
const MAX_OFFERS_PER_MESSAGE = 100;

interface Attempt {
  offer: Offer;
  /** When it was offered, or last claimed. Undefined while it waits for a runner. */
  seenTick?: number;
  runner?: Runner;
  /** A heartbeat has listed it. */
  claimed?: boolean;
}

interface Runner {
  runnerId: string;
  capacity: number;
  load: number;
  seenTick: number;
}

/** Offers each attempt once, to one runner with room, and declares it lost when no heartbeat claims it. */
export class Dispatcher {
  readonly #log: Log;
  readonly #term: number;
  readonly #attempts = new Map<string, Attempt>();
  /** By agent, so that they can take turns. */
  readonly #waiting = new Map<string, Set<Attempt>>();
  readonly #runners = new Map<string, Runner>();
  /** Runners send no replies, so all that comes here is NATS saying that nobody listens for an order. */
  readonly #bounces = createInbox();
  readonly #close: () => void;
  #opened = false;
  #tick = 0;
  #flushing = false;

  constructor(log: Log, term: number) {
    this.#log = log;
    this.#term = term;
    const heartbeats = log.nats.subscribe(runnerSubjects.heartbeats, {
      callback: (error, message) => void (error || this.#hear(message.json())),
    });
    const bounces = log.nats.subscribe(`${this.#bounces}.*`, {
      callback: (error, message) => void (error || this.#giveUpOn(message.subject.slice(this.#bounces.length + 1))),
    });
    const timer = setInterval(() => log.isConnected() && this.#countTick(), HEARTBEAT_INTERVAL_MS);
    this.#close = () => {
      heartbeats.unsubscribe();
      bounces.unsubscribe();
      clearInterval(timer);
    };
  }

  /** Call once every open attempt is resumed. Until then a heartbeat may list one that is not known yet. */
  open(): void {
    this.#opened = true;
    this.#log.nats.publish(runnerSubjects.rollCall);
  }

  /** A resumed attempt may have been offered already, so it is only watched. */
  add(offer: Offer, resumed: boolean): () => void {
    const id = idOfAttempt(offer.run);
    const { agentId } = offer.run;
    const attempt: Attempt = { offer, seenTick: resumed ? this.#tick : undefined };
    this.#attempts.set(id, attempt);
    if (!resumed) this.#waiting.set(agentId, (this.#waiting.get(agentId) ?? new Set()).add(attempt));
    this.#flushSoon();
    return () => {
      this.#attempts.delete(id);
      this.#waiting.get(agentId)?.delete(attempt);
      if (attempt.runner) attempt.runner.load--;
      this.#flushSoon();
    };
  }

  close(): void {
    this.#close();
  }

  #hear({ runnerId, capacity, attempts }: Heartbeat): void {
    if (!this.#opened) return;
    const runner = this.#runners.get(runnerId) ?? { runnerId, capacity, load: 0, seenTick: 0 };
    this.#runners.set(runnerId, Object.assign(runner, { capacity, seenTick: this.#tick }));
    const drop: string[] = [];
    for (const id of attempts) {
      const attempt = this.#attempts.get(id);
      if (attempt) this.#assign(Object.assign(attempt, { claimed: true }), runner);
      else drop.push(id);
    }
    if (drop.length > 0) void this.#order(runner, { drop });
    this.#flushSoon();
  }

  #assign(attempt: Attempt, runner: Runner): void {
    if (attempt.runner !== runner) runner.load++;
    attempt.runner = runner;
    attempt.seenTick = this.#tick;
  }

  /** Its offers are lost at the next tick. What it has claimed keeps its time, as it may only be reconnecting. */
  #giveUpOn(runnerId: string): void {
    if (!this.#runners.delete(runnerId)) return;
    for (const attempt of this.#attempts.values()) {
      if (attempt.runner?.runnerId === runnerId && !attempt.claimed)
        attempt.seenTick = this.#tick - ATTEMPT_LOST_AFTER_TICKS;
    }
  }

  #countTick(): void {
    const tick = ++this.#tick;
    for (const { runnerId, seenTick } of this.#runners.values()) {
      if (tick - seenTick > RUNNER_GONE_AFTER_TICKS) this.#runners.delete(runnerId);
    }
    for (const attempt of this.#attempts.values()) {
      if (attempt.seenTick === undefined || tick - attempt.seenTick <= ATTEMPT_LOST_AFTER_TICKS) continue;
      // Through the command lane, so that a result that is already stored wins. A failed store is repeated later.
      attempt.seenTick = tick;
      const { runId, attempt: number } = attempt.offer.run;
      const body = { type: 'attempt.end', runId, attempt: number, ending: { kind: 'lost' } } as const;
      this.#log.commands.store('coordinator', { body }).catch(() => {});
    }
  }

  #flushSoon(): void {
    if (this.#flushing || this.#waiting.size === 0) return;
    this.#flushing = true;
    queueMicrotask(() => {
      this.#flushing = false;
      if (this.#log.isConnected()) this.#flush();
    });
  }

  #flush(): void {
    const offers = new Map<Runner, Offer[]>();
    // An agent that still has some waiting goes to the back of the map, which this loop then reaches again.
    for (const [agentId, waiting] of this.#waiting) {
      const [attempt] = waiting;
      const runner = this.#leastLoaded();
      if (!runner) break;
      this.#waiting.delete(agentId);
      if (!attempt) continue;
      waiting.delete(attempt);
      if (waiting.size > 0) this.#waiting.set(agentId, waiting);
      this.#assign(attempt, runner);
      offers.get(runner)?.push(attempt.offer) ?? offers.set(runner, [attempt.offer]);
    }
    for (const [runner, all] of offers) {
      while (all.length > 0) void this.#order(runner, { offers: all.splice(0, MAX_OFFERS_PER_MESSAGE) });
    }
  }

  #leastLoaded(): Runner | undefined {
    let best: Runner | undefined;
    for (const runner of this.#runners.values()) {
      if (runner.load < runner.capacity && (!best || runner.load < best.load)) best = runner;
    }
    return best;
  }

  async #order({ runnerId }: Runner, orders: Omit<Orders, 'term'>): Promise<void> {
    try {
      const payload = await pack(this.#log.files, JSON.stringify({ term: this.#term, ...orders }));
      this.#log.nats.publish(runnerSubjects.orders(runnerId), payload, { reply: `${this.#bounces}.${runnerId}` });
    } catch {
      // An offer that did not go out is never claimed, and so is declared lost.
    }
  }
}
