import type { RunnerOptions } from './options.ts';
import { WorkerProcess } from './worker-process.ts';

const MAX_QUARANTINE_WORKERS = 4;
const RESTART_PAUSE_MS = 250;

/**
 * One worker runs every healthy attempt. Runs whose process died under them are spread over a few workers of their
 * own, so that the one to blame soon dies alone, and stops taking the others with it.
 */
export class WorkerPool {
  readonly #options: RunnerOptions;
  readonly #all = new Set<WorkerProcess>();
  readonly #quarantine = new Set<WorkerProcess>();
  #main: WorkerProcess | undefined;
  #closed = false;

  constructor(options: RunnerOptions) {
    this.#options = options;
    this.main();
  }

  get isUp(): boolean {
    return this.#main?.isUp ?? false;
  }

  main(): WorkerProcess {
    this.#main ??= this.#start();
    return this.#main;
  }

  /** The caller retires it after giving it the job, so that it ends when it is empty. */
  forSuspect(): WorkerProcess {
    const busy = [...this.#quarantine].filter((worker) => worker.load > 0);
    const shared = busy.length >= MAX_QUARANTINE_WORKERS && busy[Math.floor(Math.random() * busy.length)];
    const worker = shared || this.#start();
    this.#quarantine.add(worker);
    return worker;
  }

  /** New attempts get a fresh worker, and so fresh code and variables. */
  renew(): void {
    this.#main?.retire();
    this.#main = this.#start();
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const worker of this.#all) {
      worker.retire();
      worker.kill();
    }
    await Promise.all([...this.#all].map((worker) => worker.exited));
  }

  #start(): WorkerProcess {
    const worker = new WorkerProcess(this.#options);
    this.#all.add(worker);
    void worker.exited.then(() => {
      this.#all.delete(worker);
      this.#quarantine.delete(worker);
      if (this.#main !== worker) return;
      this.#main = undefined;
      setTimeout(() => this.#closed || this.main(), RESTART_PAUSE_MS).unref();
    });
    return worker;
  }
}
