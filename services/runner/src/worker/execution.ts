import type { RunContext } from '@onedoor/agent';
import type { HostCalls, Job } from '../protocol.ts';
import type { Steps } from './steps.ts';

/** What a driver works with. */
export interface Execution {
  job: Job;
  host: HostCalls;
  steps: Steps;
  context: RunContext;
  /** It must give a plan, and change nothing. */
  planning: boolean;
  /** The plan that a person approved. */
  plan?: string;
  /** Keeps the steps of planning apart from those of doing. */
  stepId(name: string): string;
  /** Starts the answer in the making afresh, and gives the function that adds to it. */
  openPreview(): (text: string) => void;
}

/** Gives the answer. An `OnedoorError` that is not retryable fails the run whatever its retries. */
export type Driver = (execution: Execution) => Promise<string>;
