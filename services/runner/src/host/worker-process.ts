import { type ChildProcess, fork } from 'node:child_process';
import { messageOf } from '@onedoor/contracts';
import {
  batched,
  type Ending,
  type HostCalls,
  type Job,
  type ToHost,
  type ToWorker,
  WORKER_PULSE_MS,
} from '../protocol.ts';
import type { RunnerOptions } from './options.ts';
import { relayRedacted } from './redactor.ts';

/** Counted in our own ticks, so that a pause of the whole machine kills nothing. */
const MAX_MISSED_PULSES = 8;
/** Time for an aborted job to wind down, such as by cancelling a remote task. */
const ABORT_GRACE_MS = 15_000;
/** By default V8 lets a heap grow to four times what is in use, and on Node 24 keeps over 100 MB for new objects. */
const FRUGAL_HEAP = ['--heap-growing-percent=50', '--max-semi-space-size=32'];

interface Assignment {
  calls: HostCalls;
  end(ending: Ending): void;
}

/** A child process that runs agents' code. If it dies or stops answering, its jobs end as crashed. */
export class WorkerProcess {
  readonly exited: Promise<void>;
  /** It has been heard from, and has not exited. */
  isUp = false;
  isRetired = false;
  readonly #child: ChildProcess;
  readonly #send: (message: ToWorker) => void;
  readonly #jobs = new Map<number, Assignment>();
  #jobsStarted = 0;
  #missedPulses = 0;

  constructor({ workerPath, workerEnvironment, logger }: RunnerOptions) {
    // A process group of its own keeps Ctrl-C from it, and lets one signal end whatever it started.
    const child = fork(workerPath, {
      env: workerEnvironment(),
      execArgv: FRUGAL_HEAP,
      detached: true,
      serialization: 'advanced',
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    });
    relayRedacted(child.stdout, process.stdout);
    relayRedacted(child.stderr, process.stderr);
    this.#child = child;
    this.#send = batched((messages) => child.send(messages, () => {}));
    child.on('message', (messages: ToHost[]) => {
      this.isUp = true;
      this.#missedPulses = 0;
      for (const message of messages) this.#hear(message);
    });
    const watchdog = setInterval(() => ++this.#missedPulses > MAX_MISSED_PULSES && this.kill(), WORKER_PULSE_MS);

    this.exited = new Promise<string>((resolve) => {
      child.on('exit', (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`));
      child.on('error', (error) => resolve(`could not start (${error.message})`));
    }).then((exit) => {
      clearInterval(watchdog);
      this.isUp = false;
      this.kill();
      const how =
        this.#missedPulses > MAX_MISSED_PULSES ? `was blocked for ${MAX_MISSED_PULSES} seconds, and was killed` : exit;
      if (!this.isRetired) logger.warn({ attempts: this.#jobs.size }, `A worker ${how}`);
      const ending: Ending = { kind: 'crashed', error: `The agent's process ${how}.`, alone: this.#jobs.size === 1 };
      for (const { end } of this.#jobs.values()) end(ending);
    });
  }

  get load(): number {
    return this.#jobs.size;
  }

  run(job: Job, calls: HostCalls, end: (ending: Ending) => void): () => void {
    const jobId = this.#jobsStarted++;
    this.#jobs.set(jobId, { calls, end });
    this.#send({ type: 'job', jobId, job });
    return () => {
      this.#send({ type: 'abort', jobId });
      setTimeout(() => this.#forget(jobId), ABORT_GRACE_MS).unref();
    };
  }

  /** Ends it once its jobs are done. */
  retire(): void {
    this.isRetired = true;
    if (this.#jobs.size === 0) this.kill();
  }

  kill(): void {
    try {
      if (this.#child.pid) process.kill(-this.#child.pid, 'SIGKILL');
    } catch {
      // It is gone already.
    }
  }

  #forget(jobId: number): void {
    if (this.#jobs.delete(jobId) && this.isRetired) this.retire();
  }

  #hear(message: ToHost): void {
    if (message.type === 'pulse') return;
    const assignment = this.#jobs.get(message.jobId);
    if (message.type === 'call') void this.#answer(assignment?.calls, message);
    else {
      this.#forget(message.jobId);
      assignment?.end(message.ending);
    }
  }

  async #answer(
    calls: HostCalls | undefined,
    { callId, method, argument }: Extract<ToHost, { type: 'call' }>,
  ): Promise<void> {
    try {
      if (!calls) throw new Error('This run has ended.');
      this.#send({ type: 'return', callId, value: await calls[method](argument as never) });
    } catch (error) {
      this.#send({ type: 'return', callId, error: messageOf(error) });
    }
  }
}
