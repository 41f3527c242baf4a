import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  Email,
  HEARTBEAT_INTERVAL_MS,
  type Heartbeat,
  type IdentityAnswer,
  type IdentityQuestion,
  idOfAttempt,
  messageOf,
  type Orders,
  type Platforms,
  type RunningService,
  runnerSubjects,
} from '@onedoor/contracts';
import { RowWatcher, unpack } from '@onedoor/log';
import { LRUCache } from 'lru-cache';
import { Attempt, type Workshop } from './attempt.ts';
import { JobMaker } from './job-maker.ts';
import type { RunnerOptions } from './options.ts';
import { WorkerPool } from './worker-pool.ts';

const CAPACITY = 20_000;
const DRAIN_TIMEOUT_MS = 10_000;
const GIVE_BACK_TIMEOUT_MS = 2000;

export interface Runner extends RunningService {
  /** New attempts run on the agents' code as it is now. */
  reload(): void;
}

export function startRunner(given: RunnerOptions): Runner {
  const options = { ...given, logger: given.logger.child({ service: 'runner' }) };
  const { log, logger } = options;
  const runnerId = randomUUID();
  const workshop: Workshop = {
    options,
    jobs: new JobMaker(options),
    pool: new WorkerPool(options),
    watcher: new RowWatcher(log),
  };
  const attempts = new Map<string, Attempt>();
  const latestOfRun = new Map<string, Attempt>();
  const identify = identifier(options.platforms);
  let capacity = CAPACITY;
  let latestTerm = 0;

  function obey({ term, offers = [], drop = [] }: Orders): void {
    if (term < latestTerm) return;
    latestTerm = term;
    for (const id of drop) attempts.get(id)?.drop();
    for (const offer of offers) {
      const id = idOfAttempt(offer.run);
      const attempt = new Attempt(workshop, offer);
      const { runId } = offer.run;
      attempts.set(id, attempt);
      latestOfRun.set(runId, attempt);
      void attempt.done.then(() => {
        attempts.delete(id);
        if (latestOfRun.get(runId) === attempt) latestOfRun.delete(runId);
      });
    }
  }

  function beat(): void {
    const heartbeat: Heartbeat = { runnerId, capacity, attempts: [...attempts.keys()] };
    if (log.isConnected()) log.nats.publish(runnerSubjects.heartbeats, JSON.stringify(heartbeat));
    const nowMs = Date.now();
    for (const { live } of attempts.values()) live?.tick(nowMs);
  }

  const complain = (error: unknown): void => logger.warn(`Could not follow an order: ${messageOf(error)}`);
  const orders = log.nats.subscribe(runnerSubjects.orders(runnerId), {
    callback: (_error, message) =>
      void unpack(log.files, message.string())
        .then((json) => obey(JSON.parse(json)))
        .catch(complain),
  });
  const rollCall = log.nats.subscribe(runnerSubjects.rollCall, { callback: beat });
  const latecomers = log.nats.subscribe(runnerSubjects.repeatPreview, {
    callback: (_error, message) => latestOfRun.get(message.string())?.live?.repeat(),
  });
  const questions = log.nats.subscribe(runnerSubjects.identify, {
    queue: 'runners',
    callback: (_error, message) =>
      void identify(message.json())
        .then((answer) => message.respond(JSON.stringify(answer)))
        .catch(complain),
  });
  const timer = setInterval(beat, HEARTBEAT_INTERVAL_MS);
  beat();

  const allDone = (withinMs: number): Promise<unknown> =>
    Promise.race([
      Promise.all([...attempts.values()].map(({ done }) => done)),
      sleep(withinMs, undefined, { ref: false }),
    ]);

  return {
    reload: () => workshop.pool.renew(),
    health() {
      if (!log.isConnected()) return { ready: false, state: 'down: NATS is down' };
      return workshop.pool.isUp
        ? { ready: true, state: 'up' }
        : { ready: false, state: 'down: its worker is starting' };
    },
    async stop() {
      capacity = 0;
      beat();
      await allDone(DRAIN_TIMEOUT_MS);
      for (const subscription of [orders, rollCall, latecomers, questions]) subscription.unsubscribe();
      for (const attempt of attempts.values()) attempt.giveBack();
      await workshop.pool.close();
      await allDone(GIVE_BACK_TIMEOUT_MS);
      clearInterval(timer);
      for (const attempt of attempts.values()) attempt.drop();
    },
  };
}

/** Many runs of one new sender ask at once, and share one call. */
function identifier(platforms: Platforms): (question: IdentityQuestion) => Promise<IdentityAnswer> {
  const answers = new LRUCache<string, IdentityAnswer, IdentityQuestion>({
    max: 10_000,
    ttl: 1000,
    async fetchMethod(_key, _stale, { context }): Promise<IdentityAnswer> {
      try {
        const platform = platforms(context.platform, context.workspace);
        const person = await platform?.person(context.id);
        return platform
          ? { known: true, name: person?.name, email: Email.safeParse(person?.email).data }
          : { known: false };
      } catch {
        return { known: false };
      }
    },
  });
  return (question) => answers.forceFetch(`${question.platform}:${question.id}`, { context: question });
}
