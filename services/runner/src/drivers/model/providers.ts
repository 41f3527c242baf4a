import type { ModelSettings } from '@onedoor/contracts';
import type { wrapLanguageModel } from 'ai';
import { LRUCache } from 'lru-cache';

type LanguageModel = ReturnType<typeof wrapLanguageModel>;

/** Making one builds and compiles the schemas that read its streams. */
const models = new LRUCache<string, Promise<LanguageModel>, ModelSettings>({
  max: 200,
  memoMethod: (_key, _stale, { context }) => makeModel(context),
});

export function languageModelOf(settings: ModelSettings): Promise<LanguageModel> {
  return models.memo(JSON.stringify(settings), { context: settings });
}

/** The key and the address are always stated, so that a provider never falls back on the environment's. */
async function makeModel({ provider, id, apiKey, baseUrl, headers }: ModelSettings): Promise<LanguageModel> {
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
