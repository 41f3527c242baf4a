import { z } from 'zod';
import { type Format, fragmentsOf, type Part, type Refusal, sse } from './format.ts';

const Text = z.object({ type: z.literal('text'), text: z.string() });
const joined = (blocks: { text: string }[]): string => blocks.map(({ text }) => text).join('\n');
const Texts = z.union([z.string(), z.array(Text).transform(joined)]);

const Block = z.union([
  Text.transform(({ text }): Part => ({ text })),
  z
    .object({ type: z.enum(['image', 'document']), source: z.object({ media_type: z.string(), data: z.string() }) })
    .transform(({ source }): Part => ({ file: { mediaType: source.media_type, base64: source.data } })),
  z
    .object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.looseObject({}) })
    .transform(({ id, name, input }): Part => ({ call: { id, name, input } })),
  z
    .object({ type: z.literal('tool_result'), tool_use_id: z.string(), content: Texts })
    .transform(({ tool_use_id, content }): Part => ({ result: { callId: tool_use_id, text: content } })),
]);

const Body = z.object({
  model: z.string(),
  stream: z.literal(true),
  max_tokens: z.int().positive(),
  system: Texts.default(''),
  tools: z.array(z.object({ name: z.string(), input_schema: z.object({ type: z.literal('object') }) })).default([]),
  messages: z.array(z.object({ role: z.enum(['user', 'assistant']), content: z.array(Block) })),
});

const event = (type: string, rest: object = {}): string => sse({ type, ...rest }, type);

function block(index: number, start: object, deltas: object[]): string[] {
  return [
    event('content_block_start', { index, content_block: start }),
    ...deltas.map((delta) => event('content_block_delta', { index, delta })),
    event('content_block_stop', { index }),
  ];
}

export const anthropic: Format = {
  name: 'anthropic',
  path: /\/messages$/,
  keyOf: ({ headers }) => headers['x-api-key'],
  read(body) {
    const { model, system, tools, messages } = Body.parse(body);
    return {
      model,
      system,
      tools: tools.map(({ name }) => name),
      messages: messages.map(({ role, content }) => ({ role, parts: content })),
    };
  },
  stream({ pieces, calls, truncated, usage }) {
    const texts = pieces.map((text) => ({ type: 'text_delta', text }));
    const message = { id: 'msg_1', role: 'assistant', usage: { input_tokens: usage.input, output_tokens: 1 } };
    const stop = truncated ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn';
    return [
      event('message_start', { message }),
      ...(texts.length > 0 ? block(0, { type: 'text', text: '' }, texts) : []),
      ...calls.flatMap(({ id, name, input }, index) =>
        block(
          index + Math.sign(texts.length),
          { type: 'tool_use', id, name, input: {} },
          fragmentsOf(input).map((json) => ({ type: 'input_json_delta', partial_json: json })),
        ),
      ),
      event('message_delta', { delta: { stop_reason: stop }, usage: { output_tokens: usage.output } }),
      event('message_stop'),
    ];
  },
  refuse(why, detail) {
    const errors: Record<Refusal, [number, string, string]> = {
      'wrong-key': [401, 'authentication_error', 'invalid x-api-key'],
      invalid: [400, 'invalid_request_error', detail],
      'rate-limit': [429, 'rate_limit_error', 'This request would exceed the maximum input tokens per minute.'],
      overload: [529, 'overloaded_error', 'Overloaded'],
      overflow: [400, 'invalid_request_error', 'prompt is too long: 215000 tokens > 200000 maximum'],
    };
    const [status, type, message] = errors[why];
    return { status, body: { type: 'error', error: { type, message } } };
  },
  interruption: event('error', { error: { type: 'overloaded_error', message: 'Overloaded' } }),
};
