import { z } from 'zod';
import { type Format, type Part, type Refusal, sse } from './format.ts';

const Text = z.object({ text: z.string() });

// Calls and results are matched by name and order, not by id.
const Block = z.union([
  Text,
  z
    .object({ inlineData: z.object({ mimeType: z.string(), data: z.string() }) })
    .transform(({ inlineData }): Part => ({ file: { mediaType: inlineData.mimeType, base64: inlineData.data } })),
  z
    .object({ functionCall: z.object({ name: z.string(), args: z.looseObject({}) }) })
    .transform(({ functionCall: { name, args } }): Part => ({ call: { id: name, name, input: args } })),
  z
    .object({ functionResponse: z.object({ name: z.string(), response: z.object({ content: z.string() }) }) })
    .transform(
      ({ functionResponse: { name, response } }): Part => ({ result: { callId: name, text: response.content } }),
    ),
]);

const Body = z.object({
  systemInstruction: z.object({ parts: z.array(Text) }).optional(),
  tools: z.array(z.object({ functionDeclarations: z.array(z.object({ name: z.string() })) })).default([]),
  contents: z.array(z.object({ role: z.enum(['user', 'model']), parts: z.array(Block) })),
});

const PATH = /\/models\/(.+):streamGenerateContent/;
const OVERLOADED = { code: 503, status: 'UNAVAILABLE', message: 'The model is overloaded.' };

export const google: Format = {
  name: 'google',
  path: PATH,
  keyOf: ({ headers }) => headers['x-goog-api-key'],
  read(body, url) {
    const { systemInstruction, tools, contents } = Body.parse(body);
    return {
      model: PATH.exec(url)?.[1] ?? '',
      system: systemInstruction?.parts.map(({ text }) => text).join('\n') ?? '',
      tools: tools.flatMap(({ functionDeclarations }) => functionDeclarations.map(({ name }) => name)),
      messages: contents.map(({ role, parts }) => ({ role: role === 'model' ? 'assistant' : 'user', parts })),
    };
  },
  stream({ pieces, calls, truncated, usage }) {
    const parts = calls.map(({ name, input }) => ({ functionCall: { name, args: input } }));
    return [
      ...pieces.map((text) => sse({ candidates: [{ content: { role: 'model', parts: [{ text }] } }] })),
      sse({
        candidates: [{ content: { role: 'model', parts }, finishReason: truncated ? 'MAX_TOKENS' : 'STOP' }],
        usageMetadata: { promptTokenCount: usage.input, candidatesTokenCount: usage.output },
      }),
    ];
  },
  refuse(why, detail) {
    const invalid = (message: string): typeof OVERLOADED => ({ code: 400, status: 'INVALID_ARGUMENT', message });
    const errors: Record<Refusal, typeof OVERLOADED> = {
      'wrong-key': invalid('API key not valid. Please pass a valid API key.'),
      invalid: invalid(detail),
      'rate-limit': { code: 429, status: 'RESOURCE_EXHAUSTED', message: 'Resource has been exhausted.' },
      overload: OVERLOADED,
      overflow: invalid('The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).'),
    };
    return { status: errors[why].code, body: { error: errors[why] } };
  },
  interruption: sse({ error: OVERLOADED }),
};
