import { MAX_ANSWER_BYTES, messageOf, type StepRequest, type StepRow, type Usage } from '@onedoor/contracts';
import { within } from '@onedoor/telemetry/tracing';
import type { HostCalls, Job } from '../protocol.ts';

export type StepOutcome<Value> =
  { status: 'done'; value: Value } | { status: 'failed' | 'refused' | 'unknown'; reason: string };

/** Unwinds an attempt whose run now waits for a person. */
export class Parked extends Error {
  override readonly name = 'Parked';
}

export interface StepWork<Value> {
  request: StepRequest;
  work(): Value | Promise<Value>;
  usageOf?(value: Value): Usage;
  /** What `work` throws fails the attempt, rather than being recorded as the step's outcome. */
  throws?: boolean;
  /** It may be part of another step, which must be able to finish even once the run has parked. */
  inner?: boolean;
}

/** Durable steps. One that an earlier attempt finished gives its record; any other runs once the coordinator accepts it. */
export class Steps {
  /** Set even if the agent catches `Parked`, so that it cannot carry on past a wait. */
  parked = false;
  readonly #records: Map<string, Pick<StepRow, 'kind' | 'name' | 'status' | 'retries' | 'input' | 'output'>>;
  readonly #inFlight = new Map<string, Promise<unknown>>();
  readonly #host: HostCalls;
  readonly #retries: number;

  constructor(job: Job, host: HostCalls) {
    this.#records = new Map(job.steps.map((step) => [step.stepId, step]));
    this.#host = host;
    this.#retries = job.run.retries;
  }

  /** The record of a step that is done, whether by this attempt or an earlier one. */
  find(stepId: string): Pick<StepRow, 'input' | 'output'> | undefined {
    const record = this.#records.get(stepId);
    return record?.status === 'done' ? record : undefined;
  }

  outputsNamed(name: string): unknown[] {
    return [...this.#records.values()]
      .filter((step) => step.name === name && step.status === 'done')
      .map((step) => step.output);
  }

  run<Value>(step: StepWork<Value>): Promise<StepOutcome<Value>> {
    const { stepId } = step.request;
    // Two tools may make the same artifact at once.
    const outcome = (this.#inFlight.get(stepId) as Promise<StepOutcome<Value>> | undefined) ?? this.#run(step);
    const forget = (): boolean => this.#inFlight.delete(stepId);
    this.#inFlight.set(stepId, outcome);
    outcome.then(forget, forget);
    return outcome;
  }

  /** Parks the run until the person answers, and gives their answer to the attempt that follows. */
  askPerson(stepId: string, kind: 'question' | 'plan', text: string): Promise<StepOutcome<string | undefined>> {
    const request = { stepId, kind, name: kind, input: text, readOnly: true, idempotent: true, sensitive: true };
    return this.run({ request, work: () => undefined });
  }

  /** Steps that run beside one that parks or throws are recorded before the attempt ends. */
  async settle(): Promise<void> {
    while (this.#inFlight.size > 0) await Promise.allSettled(this.#inFlight.values());
  }

  async #run<Value>({ request, work, usageOf, throws, inner }: StepWork<Value>): Promise<StepOutcome<Value>> {
    const { stepId, kind, name } = request;
    const record = this.#records.get(stepId);
    // A retry of the run is another chance for a step of the agent's own that failed.
    const triesAgain = record?.status === 'failed' && kind === 'step' && record.retries < this.#retries;
    if (record?.status === 'done') return { status: 'done', value: record.output as Value };
    if (!triesAgain && (record?.status === 'failed' || record?.status === 'refused' || record?.status === 'unknown')) {
      return { status: record.status, reason: String(record.output) };
    }

    if (this.parked && !inner) throw new Parked();
    const input = asJson(request.input);
    const verdict = await this.#host.beginStep({ ...request, input });
    if (verdict.verdict === 'settled') return { status: verdict.status, reason: verdict.reason };
    if (verdict.verdict === 'wait') {
      this.parked = true;
      throw new Parked();
    }

    let value: Value;
    try {
      value = asJson(await within(verdict.span, work));
    } catch (error) {
      if (throws || error instanceof Parked) throw error;
      const reason = messageOf(error);
      const redacted = await this.#host.finishStep({ stepId, failed: true, output: reason });
      return { status: 'failed', reason: String(redacted ?? reason) };
    }
    // The agent goes on with what was recorded, so a model is never shown a credential that a tool echoed.
    const redacted = await this.#host.finishStep({ stepId, failed: false, output: value, usage: usageOf?.(value) });
    value = (redacted ?? value) as Value;
    this.#records.set(stepId, { kind, name, status: 'done', retries: this.#retries, input, output: value });
    return { status: 'done', value };
  }
}

/** So that a step gives the same value the first time as it does from its record. */
function asJson<Value>(value: Value): Value {
  const json = JSON.stringify(value);
  if (json === undefined) return undefined as Value;
  if (json.length > 2 * MAX_ANSWER_BYTES)
    throw new Error('It ran, but its result is too large to record. Return an artifact instead.');
  return JSON.parse(json);
}
