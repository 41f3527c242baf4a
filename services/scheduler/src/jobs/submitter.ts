import type { Log } from '@onedoor/log';
import type { JobResult, JobRow } from './jobs.ts';

/** So that a person's message never queues behind more jobs than this. */
const MAX_IN_FLIGHT = 100;

/** Hands jobs to the coordinator, in order, a bounded number at a time. */
export class Submitter {
  readonly #log: Log;
  readonly #waiting = new Set<() => Promise<void>>();
  #inFlight = 0;

  constructor(log: Log) {
    this.#log = log;
  }

  /** Returns the function that gives the job up. */
  add({ request: job, work = {} }: JobRow, finish: (result: JobResult) => void): () => void {
    let aborter: AbortController | undefined;
    const submit = async (): Promise<void> => {
      aborter = new AbortController();
      const command = { key: `job:${job.jobId}`, body: { type: 'job.start', job, content: work } } as const;
      const outcome = await this.#log.commands.submit<{ runId: string }>('coordinator', command, aborter.signal);
      aborter = undefined;
      finish({ kind: 'job', jobId: job.jobId, outcome });
    };
    this.#waiting.add(submit);
    this.#advance();
    return () => {
      this.#waiting.delete(submit);
      aborter?.abort('superseded');
    };
  }

  #advance(): void {
    if (this.#inFlight >= MAX_IN_FLIGHT) return;
    const [submit] = this.#waiting;
    if (!submit) return;
    this.#waiting.delete(submit);
    this.#inFlight++;
    // It fails only when it is given up.
    void submit()
      .catch(() => {})
      .then(() => {
        this.#inFlight--;
        this.#advance();
      });
  }
}
