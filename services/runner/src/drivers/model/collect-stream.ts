import { setImmediate as nextTurn } from 'node:timers/promises';
import type { LanguageModelMiddleware } from 'ai';
import pLimit from 'p-limit';

type Generate = NonNullable<LanguageModelMiddleware['wrapGenerate']>;
type Generated = Awaited<ReturnType<Generate>>;
type Stream = Awaited<ReturnType<Parameters<Generate>[0]['doStream']>>['stream'];
type Passage = Extract<Generated['content'][number], { type: 'text' | 'reasoning' }>;
type Show = ((text: string) => void) | undefined;

/** Only this many parts are read in one turn of the event loop, so that a new job never waits for every stream. */
const inTurn = pLimit(20);

/**
 * Has `generateText` stream from the provider, and shows each piece as it comes. `streamText` passes every piece through
 * a dozen more streams and keeps it, which for a thousand answers at once takes more than a core and a gigabyte.
 */
export function collectingStream(show: Show): LanguageModelMiddleware {
  return { specificationVersion: 'v3', wrapGenerate: async ({ doStream }) => collect((await doStream()).stream, show) };
}

async function collect(stream: Stream, show: Show): Promise<Generated> {
  const content: Generated['content'] = [];
  const open = new Map<string, Passage>();
  for await (const part of stream) {
    await inTurn(() => nextTurn());
    if (part.type === 'error') throw part.error;
    if (part.type === 'finish' && part.finishReason.raw !== undefined) return { ...part, content, warnings: [] };
    if (part.type === 'tool-call' || part.type === 'file') content.push(part);
    const type = (['text', 'reasoning'] as const).find((kind) => part.type.startsWith(kind));
    if (!type || !('id' in part)) continue;

    const key = `${type}/${part.id}`;
    if (part.type.endsWith('-start')) {
      const started: Passage = { type, text: '' };
      open.set(key, started);
      content.push(started);
    }
    const passage = open.get(key);
    if (!passage) continue;
    // A signature can come with any part of its passage, and the provider wants it back.
    if ('providerMetadata' in part && part.providerMetadata) passage.providerMetadata = part.providerMetadata;
    if ('delta' in part) passage.text += part.delta;
    if (part.type === 'text-delta') show?.(part.delta);
  }
  throw new Error('its stream ended before the answer did');
}
