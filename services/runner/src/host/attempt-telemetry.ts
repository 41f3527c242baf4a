import type { ModelSettings, RunRow, StepRequest, StepResult } from '@onedoor/contracts';
import { meters, type Span, type SpanOptions, startSpan, within } from '@onedoor/telemetry';
import type { Ending, HostCalls } from '../protocol.ts';

/** Where the GenAI conventions have another name than the config. */
const PROVIDER_NAMES: Record<string, string> = { google: 'gcp.gemini' };

/** An attempt's spans and counts, by the GenAI conventions. They hold names and numbers, and nothing that was said. */
export class AttemptTelemetry {
  readonly span: Span | undefined;
  readonly #steps = new Map<string, Span | undefined>();
  readonly #sinceMs = performance.now();

  static of(run: RunRow): AttemptTelemetry | undefined {
    return startSpan || meters ? new AttemptTelemetry(run) : undefined;
  }

  private constructor(run: RunRow) {
    this.span = startSpan?.(`invoke_agent ${run.agentId}`, {
      parent: run.trace,
      attributes: {
        'gen_ai.operation.name': 'invoke_agent',
        'gen_ai.agent.id': run.agentId,
        'gen_ai.agent.name': run.agentId,
        'gen_ai.conversation.id': run.sessionId,
        'onedoor.run.id': run.runId,
        'onedoor.attempt': run.attempt,
      },
    });
  }

  /** The host sees every step begin and finish, so workers need no telemetry of their own. */
  observe(calls: HostCalls, model: ModelSettings | undefined): HostCalls {
    const observed: HostCalls = {
      ...calls,
      beginStep: async (request) => {
        const verdict = await calls.beginStep(request);
        const span = verdict.verdict === 'go' ? this.#begin(request, model) : undefined;
        return { ...verdict, span: span && { trace: span.trace } };
      },
      finishStep: (result) => {
        this.#finish(result);
        return calls.finishStep(result);
      },
    };
    return new Proxy(observed, {
      get: (target, method: keyof HostCalls) => (argument: never) =>
        within(this.span, () => (target[method] as (given: never) => unknown)(argument)),
    });
  }

  end(ending: Ending | undefined): void {
    const kind = ending?.kind ?? 'dropped';
    for (const step of this.#steps.values()) step?.end({ error: kind });
    this.span?.end({ error: kind === 'answered' || kind === 'parked' ? undefined : kind });
    meters?.endedAttempt(kind, (performance.now() - this.#sinceMs) / 1000);
  }

  #begin(request: StepRequest, model: ModelSettings | undefined): Span | undefined {
    const { operation, ...options } = conventionsOf(request, model);
    const span = startSpan?.(operation, { parent: this.span?.trace, ...options });
    this.#steps.set(request.stepId, span);
    return span;
  }

  #finish({ stepId, failed, usage }: StepResult): void {
    this.#steps.get(stepId)?.end({
      error: failed ? 'failed' : undefined,
      attributes: {
        'gen_ai.usage.input_tokens': usage?.inputTokens,
        'gen_ai.usage.output_tokens': usage?.outputTokens,
      },
    });
    this.#steps.delete(stepId);
    if (!usage) return;
    meters?.usedTokens('input', usage.inputTokens);
    meters?.usedTokens('output', usage.outputTokens);
  }
}

function conventionsOf(
  { kind, name, stepId }: StepRequest,
  model: ModelSettings | undefined,
): { operation: string } & Omit<SpanOptions, 'parent'> {
  if (kind === 'model') {
    const provider = model && (PROVIDER_NAMES[model.provider] ?? model.provider);
    const attributes = {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': provider,
      'gen_ai.request.model': name,
    };
    return { operation: `chat ${name}`, kind: 'client', attributes };
  }
  // An agent may make the name of its own step from what was said.
  if (kind !== 'tool') return { operation: kind };
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': name,
    'gen_ai.tool.call.id': stepId,
  };
  return { operation: `execute_tool ${name}`, attributes };
}
