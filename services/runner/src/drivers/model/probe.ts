import type { ModelSettings } from '@onedoor/contracts';
import { streamText } from 'ai';
import { classify } from './faults.ts';
import { languageModelOf } from './providers.ts';

const PROBE_TIMEOUT_MS = 30_000;

/** Asks a model for one word. Gives the fault and its fix, if it does not answer. */
export async function faultOfModel(settings: ModelSettings): Promise<string | undefined> {
  try {
    const { fullStream } = streamText({
      model: await languageModelOf(settings),
      prompt: 'Say OK.',
      maxRetries: 0,
      abortSignal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
      onError: () => {},
    });
    for await (const part of fullStream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'abort') throw new Error(`nothing came in ${PROBE_TIMEOUT_MS / 1000} s`);
    }
    return undefined;
  } catch (error) {
    const fault = classify(error);
    if ('passing' in fault)
      return `The model did not answer (${fault.passing}). Check model.baseUrl, and that it runs.`;
    const { message } = fault.final;
    return message.includes('model.apiKey') ? message : `${message} Check model.id.`;
  }
}
