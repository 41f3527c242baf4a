import { type AttemptEnding, MAX_ANSWER_BYTES, messageOf, type Offer } from '@onedoor/contracts';
import type { RowWatcher } from '@onedoor/log';
import { within } from '@onedoor/telemetry';
import ms from 'ms';
import type { Ending } from '../protocol.ts';
import { AttemptTelemetry } from './attempt-telemetry.ts';
import { hostCallsFor } from './host-calls.ts';
import type { JobMaker } from './job-maker.ts';
import { LivePreview } from './live-preview.ts';
import type { RunnerOptions } from './options.ts';
import { persist } from './persist.ts';
import { Redactor } from './redactor.ts';
import type { WorkerPool } from './worker-pool.ts';

const MAX_ERROR_LENGTH = 1000;

export interface Workshop {
  options: RunnerOptions;
  jobs: JobMaker;
  pool: WorkerPool;
  watcher: RowWatcher;
}

/** One attempt, from its offer until its ending is stored. */
export class Attempt {
  readonly done: Promise<void>;
  /** From when the agent starts. */
  live: LivePreview | undefined;
  readonly #redactor = new Redactor();
  readonly #telemetry: AttemptTelemetry | undefined;
  /** Made on demand, since most attempts never wait on their host. */
  #aborter: AbortController | undefined;
  #interrupt: (ending: Ending | undefined) => void = () => {};
  #abortJob: (() => void) | undefined;
  #ended = false;
  #dropped = false;
  #startedAtMs = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(workshop: Workshop, offer: Offer) {
    this.#telemetry = AttemptTelemetry.of(offer.run);
    const span = this.#telemetry?.span;
    const ending = new Promise<Ending | undefined>((resolve) => {
      this.#interrupt = (how) => {
        if (!this.#ended) this.#abortJob?.();
        this.#ended = true;
        this.live?.close();
        this.#aborter?.abort();
        resolve(how);
      };
      within(span, () => this.#start(workshop, offer)).catch((error) =>
        this.#interrupt({ kind: 'failed', error: messageOf(error), permanent: true }),
      );
    });
    this.done = ending.then((how) => within(span, () => this.#report(workshop.options, offer, how)));
  }

  /** The coordinator no longer wants it. */
  drop(): void {
    this.#dropped = true;
    this.#interrupt(undefined);
  }

  /** Gives it back, for another runner or a later start to take up. */
  giveBack(): void {
    this.#interrupt({ kind: 'lost' });
  }

  async #start({ options, jobs, pool, watcher }: Workshop, offer: Offer): Promise<void> {
    const { run } = offer;
    const { job, credentials } = await persist(
      () => jobs.make(offer),
      () => !this.#ended,
    );
    if (this.#ended) return;
    for (const credential of credentials) this.#redactor.add(credential);

    // The clock runs only while the agent does, so that no outage or wait for a person uses it up.
    this.#startedAtMs = Date.now();
    const timeOut = (): void => {
      const error = `It timed out after ${ms(run.timeoutMs, { long: true })}. Ask for less, or raise the timeout.`;
      this.#interrupt({ kind: 'failed', error, permanent: false });
    };
    this.#timer = setTimeout(timeOut, run.timeoutMs - (run.spentMs ?? 0));

    this.live = new LivePreview(options.log, run, this.#redactor);
    const caller = { run, redactor: this.#redactor, live: this.live, signal: () => this.#signal() };
    const calls = hostCallsFor(options, watcher, caller);
    const worker = run.suspect ? pool.forSuspect() : pool.main();
    this.#abortJob = worker.run(
      job,
      this.#telemetry?.observe(calls, job.definition.driver.model) ?? calls,
      (ending) => {
        this.#abortJob = undefined;
        this.#interrupt(ending);
      },
    );
    if (run.suspect) worker.retire();
  }

  #signal(): AbortSignal {
    this.#aborter ??= new AbortController();
    if (this.#ended) this.#aborter.abort();
    return this.#aborter.signal;
  }

  async #report({ log, logger }: RunnerOptions, { run }: Offer, how: Ending | undefined): Promise<void> {
    clearTimeout(this.#timer);
    this.#telemetry?.end(how);
    if (!how) return;
    const { runId, attempt } = run;
    const ending = withinLimits(
      how.kind === 'parked' ? { ...how, spentMs: Date.now() - this.#startedAtMs } : this.#redactor.clean(how),
    );
    // The error may quote what someone wrote, so it goes only into the record.
    if (ending.kind === 'failed')
      logger.warn({ runId, attempt, agent: run.agentId }, `An attempt failed. "onedoor why ${runId}" shows the error.`);
    const store = (): Promise<void> =>
      log.commands.store('coordinator', { body: { type: 'attempt.end', runId, attempt, ending } });
    await persist(store, () => !this.#dropped).catch(() => {});
  }
}

function withinLimits(ending: AttemptEnding): AttemptEnding {
  if (ending.kind === 'failed') return { ...ending, error: ending.error.slice(0, MAX_ERROR_LENGTH) };
  if (ending.kind !== 'answered' || Buffer.byteLength(ending.response) <= MAX_ANSWER_BYTES) return ending;
  return {
    kind: 'failed',
    error: 'The answer is over the limit of 1 MB. Return large results as artifacts.',
    permanent: true,
  };
}
