import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelSettings, Usage } from '@onedoor/contracts';
import { generateText, jsonSchema, type ModelMessage, wrapLanguageModel } from 'ai';
import type { RunnableTool } from '../../tools/runnable-tool.ts';
import type { ToolCall } from '../../tools/toolbox.ts';
import type { Execution } from '../../worker/execution.ts';
import { collectingStream } from './collect-stream.ts';
import { classify } from './faults.ts';
import { languageModelOf } from './providers.ts';

const MAX_TRIES = 5;
const FIRST_BACKOFF_MS = 500;
const MAX_RETRY_AFTER_MS = 120_000;

export interface Prompt {
  system: string;
  messages: ModelMessage[];
  tools: RunnableTool[];
  /** Whether its words are the answer in the making. */
  shown: boolean;
}

export interface Reply {
  text: string;
  calls: ToolCall[];
  /** As the provider wants them back, with reasoning and signatures. */
  messages: ModelMessage[];
  finishReason: string;
  usage: Usage;
}

/** One model call, as a recorded step. Faults that pass, such as a 429 or a cut stream, are tried again within it. */
export async function callModel(
  execution: Execution,
  settings: ModelSettings,
  name: string,
  prompt: Prompt,
): Promise<Reply> {
  const stepId = execution.stepId(name);
  const outcome = await execution.steps.run({
    request: {
      stepId,
      kind: 'model',
      name: settings.id.slice(0, 200),
      readOnly: true,
      idempotent: true,
      sensitive: false,
    },
    work: () => withRetries(() => streamOnce(execution, settings, prompt), execution.context.signal),
    usageOf: (reply) => reply.usage,
    throws: true,
  });
  if (outcome.status !== 'done') throw new Error(outcome.reason);
  return outcome.value;
}

async function withRetries(call: () => Promise<Reply>, signal: AbortSignal): Promise<Reply> {
  for (let tries = 1; ; tries++) {
    try {
      return await call();
    } catch (error) {
      signal.throwIfAborted();
      const fault = classify(error);
      if ('final' in fault) throw fault.final;
      const waitMs = fault.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (tries - 1) * (0.5 + Math.random() / 2);
      if (tries === MAX_TRIES || waitMs > MAX_RETRY_AFTER_MS) {
        throw new Error(`The model is not available (${fault.passing}). Try again later.`);
      }
      await sleep(waitMs, undefined, { signal });
    }
  }
}

async function streamOnce(
  execution: Execution,
  settings: ModelSettings,
  { system, messages, tools, shown }: Prompt,
): Promise<Reply> {
  const middleware = collectingStream(shown ? execution.openPreview() : undefined);
  const result = await generateText({
    model: wrapLanguageModel({ model: await languageModelOf(settings), middleware }),
    system,
    messages,
    // With no `execute`, the SDK hands each call back, and the loop that records them stays ours.
    tools: Object.fromEntries(
      tools.map(({ name, description, jsonSchema: schema }) => [
        name,
        { description, inputSchema: jsonSchema(schema) },
      ]),
    ),
    maxOutputTokens: settings.maxOutputTokens,
    maxRetries: 0,
    abortSignal: execution.context.signal,
  });

  const calls = result.toolCalls.map(({ toolCallId, toolName, input, invalid }) => ({
    toolCallId,
    toolName,
    input,
    invalid,
  }));
  const { inputTokens = 0, outputTokens = 0 } = result.usage;
  const cost = (inputTokens * (settings.price?.input ?? 0) + outputTokens * (settings.price?.output ?? 0)) / 1e6;
  return {
    text: result.text,
    calls,
    messages: calls.length > 0 ? result.response.messages.flatMap(asSentBack) : [],
    finishReason: result.finishReason,
    usage: { inputTokens, outputTokens, cost },
  };
}

/** Models write blank text before a call, and Anthropic refuses it when it comes back. */
function asSentBack(message: ModelMessage): ModelMessage[] {
  if (message.role !== 'assistant' || typeof message.content === 'string') return [];
  return [{ ...message, content: message.content.filter((part) => part.type !== 'text' || part.text.trim() !== '') }];
}
