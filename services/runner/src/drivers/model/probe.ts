import type { ModelSettings } from '@onedoor/contracts';
import { generateText } from 'ai';
import { classify } from './faults.ts';
import { languageModelOf } from './providers.ts';

const PROBE_TIMEOUT_MS = 30_000;

/** Asks a model for one word. Gives the fault and its fix, if it does not answer. */
export async function faultOfModel(settings: ModelSettings): Promise<string | undefined> {
  try {
    await generateText({
      model: await languageModelOf(settings),
      prompt: 'Say OK.',
      maxRetries: 0,
      abortSignal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
    });
    return undefined;
  } catch (error) {
    const fault = classify(error);
    if ('passing' in fault)
      return `The model did not answer (${fault.passing}). Check model.baseUrl, and that it runs.`;
    const { message } = fault.final;
    return message.includes('model.apiKey') ? message : `${message} Check model.id.`;
  }
}
