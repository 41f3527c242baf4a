import { type Artifact, isPermanent, OnedoorError, type StepRequest } from '@onedoor/contracts';
import { withLinks } from '../../worker/artifacts.ts';
import type { Execution } from '../../worker/execution.ts';
import { Parked } from '../../worker/steps.ts';
import { checkSize, paragraphs } from './answer-text.ts';
import { OUTCOME_UNKNOWN, outcomeUnknown, TASK_FAILED } from './faults.ts';
import { type Question, type Remote, type RemoteFile, type Sending, uuidOf, type Waiting } from './remote.ts';

/** How often an idempotent agent is sent a message again because its reply broke off. */
const MAX_RESENDS = 2;
const CANCEL_TIMEOUT_MS = 8000;

/** The record of one sending. A fault is part of it, so that later attempts know what may be sent again. */
type Exchange<Pause> =
  | { text: string; artifacts: Artifact[]; pause?: Pause }
  | { fault: Pick<OnedoorError, 'code' | 'message' | 'retryable'>; retries: number };

/** One run with a remote agent. Each sending is a step, and each attempt goes through them from the first. */
export class Conversation<Pause extends Waiting> {
  readonly #execution: Execution;
  readonly #remote: Remote<Pause>;
  readonly #idempotent: boolean;
  /** What the agent would be left with if the run ended now. */
  #open: { taskId?: string; pause?: Pause } = {};

  constructor(execution: Execution, remote: Remote<Pause>, idempotent = false) {
    this.#execution = execution;
    this.#remote = remote;
    this.#idempotent = idempotent;
  }

  async answer(): Promise<string> {
    try {
      return await this.#converse();
    } catch (error) {
      if (await this.#leavesWorkOpen(error))
        await this.#remote.cancel(this.#open, AbortSignal.timeout(CANCEL_TIMEOUT_MS)).catch(() => {});
      throw error;
    }
  }

  /** An attempt that is only handed on leaves the task to the next. */
  async #leavesWorkOpen(error: unknown): Promise<boolean> {
    const { context, host } = this.#execution;
    if (error instanceof Parked || !(this.#open.taskId || this.#open.pause)) return false;
    if (error instanceof OnedoorError && !context.signal.aborted) return isPermanent(error);
    return host.hasEnded();
  }

  async #converse(): Promise<string> {
    const { runId, retries } = this.#execution.job.run;
    let resumes: Sending<Pause>['resumes'];
    let resends = 0;
    for (let count = 1; ; count++) {
      const stepId = `remote/${count}`;
      const exchange = await this.#exchange(stepId, { id: uuidOf(runId, count - resends), resumes });
      if ('fault' in exchange) {
        const { code, message, retryable } = exchange.fault;
        const sendsAgain = code === OUTCOME_UNKNOWN && this.#idempotent && resends < MAX_RESENDS;
        if (!sendsAgain && !(retryable && exchange.retries < retries))
          throw new OnedoorError(code, message, { retryable });
        resends = sendsAgain ? resends + 1 : 0;
        if (code === TASK_FAILED) resumes = undefined;
        continue;
      }

      const { text, artifacts, pause } = exchange;
      if (!pause) return text;
      this.#open = { taskId: pause.taskId, pause };
      const answers: unknown[] = [];
      for (const [index, question] of this.#remote.questionsOf(pause).entries()) {
        const lead = index === 0 ? withLinks(text, artifacts) : '';
        answers.push(await this.#ask(`${stepId}/question/${index + 1}`, lead, question));
      }
      resumes = { pause, answers };
      resends = 0;
    }
  }

  async #exchange(stepId: string, message: Omit<Sending<Pause>, 'recordTask'>): Promise<Exchange<Pause>> {
    const { job, steps, context } = this.#execution;
    const remote = this.#remote;
    const begun = job.steps.some((step) => step.stepId === stepId);
    const recorded = steps.find(`${stepId}/task`)?.output as string | undefined;
    const taskId = recorded ?? message.resumes?.pause.taskId;
    const task = begun && taskId ? { taskId, taken: recorded !== undefined } : undefined;
    this.#open = { taskId };

    const recordTask = async (id: string): Promise<void> => {
      this.#open = { taskId: id };
      // It fails only when the attempt no longer counts, and then an abort follows.
      await steps.run({ request: requestFor(`${stepId}/task`, 'remote.task', true), work: () => id }).catch(() => {});
    };
    const sending = { ...message, recordTask };
    const work = async (): Promise<Exchange<Pause>> => {
      try {
        const { text, files, pause } = await ((task && remote.reattach?.(sending, task)) ?? remote.send(sending));
        checkSize(Buffer.byteLength(text));
        return { text, artifacts: await this.#store(files), pause };
      } catch (error) {
        if (context.signal.aborted || !(error instanceof OnedoorError)) throw error;
        const { code, message, retryable } = error;
        return { fault: { code, message, retryable }, retries: job.run.retries };
      }
    };

    if (!begun) await remote.prepare?.();
    const request = requestFor(stepId, 'remote.message', this.#idempotent || task !== undefined);
    const outcome = await steps.run({ request, work, throws: true });
    if (outcome.status === 'done') return outcome.value;
    if (outcome.status !== 'unknown') throw new OnedoorError('remote.not_sent', outcome.reason);
    throw outcomeUnknown('The run was interrupted, and there is no remote task to reattach to.');
  }

  async #store(files: RemoteFile[]): Promise<Artifact[]> {
    const artifacts: Artifact[] = [];
    const names = new Set<string>();
    for (const [index, file] of files.entries()) {
      // A run lists one artifact of each name.
      const name = names.has(file.name) ? `${index + 1}-${file.name}` : file.name;
      names.add(name);
      artifacts.push(await this.#execution.context.artifact({ ...file, name }));
    }
    return artifacts;
  }

  async #ask(stepId: string, lead: string, question: Question): Promise<unknown> {
    const { steps, context } = this.#execution;
    for (let times = 1; ; times++) {
      const opening = times === 1 ? lead : 'The agent cannot use that answer.';
      const text = paragraphs([opening, question.text]) || 'The agent needs more input.';
      const outcome = await steps.askPerson(`${stepId}/${times}`, 'question', text);
      if (outcome.status !== 'done') {
        const why = context.headless
          ? 'A headless run has nobody to ask. Put the answer in the message, or run it with "headless": false.'
          : outcome.reason;
        throw new OnedoorError('remote.unanswered', `The remote agent needs input, and got none. ${why}\n\n${text}`);
      }
      const value = question.read(outcome.value ?? '');
      if (value !== undefined) return value;
    }
  }
}

function requestFor(stepId: string, name: string, idempotent: boolean): StepRequest {
  return { stepId, kind: 'step', name, readOnly: false, idempotent, sensitive: false };
}
