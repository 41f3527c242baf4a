import type { ModelSettings } from '@onedoor/contracts';
import type { LanguageModel } from 'ai';

/** The key and the address are always stated, so that a provider never falls back on the environment's. */
export async function languageModelOf({
  provider,
  id,
  apiKey,
  baseUrl,
  headers,
}: ModelSettings): Promise<LanguageModel> {
  const at = (defaultUrl: string): { apiKey: string; baseURL: string; headers?: Record<string, string> } => ({
    apiKey: apiKey ?? 'none',
    baseURL: baseUrl ?? defaultUrl,
    headers,
  });
  switch (provider) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(at('https://api.anthropic.com/v1'))(id);
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(at('https://api.openai.com/v1')).chat(id);
    case 'google':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI(
        at('https://generativelanguage.googleapis.com/v1beta'),
      )(id);
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return createOpenAICompatible({ ...at(''), apiKey, name: 'compatible', includeUsage: true })(id);
    }
  }
}
