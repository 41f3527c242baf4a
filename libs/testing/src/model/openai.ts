import { z } from 'zod';
import { type Format, fragmentsOf, type Part, type Prompt, type Refusal, sse } from './format.ts';

const DataUrl = z.string().transform((url): Part => {
  const [mediaType = '', base64 = ''] = url.slice('data:'.length).split(';base64,');
  return { file: { mediaType, base64 } };
});

const Block = z.union([
  z.object({ text: z.string() }),
  z.object({ image_url: z.object({ url: DataUrl }) }).transform(({ image_url }) => image_url.url),
  z.object({ file: z.object({ filename: z.string(), file_data: DataUrl }) }).transform(({ file }) => file.file_data),
]);

const ToolCall = z
  .object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) })
  .transform(({ id, function: { name, arguments: json } }): Part => ({ call: { id, name, input: JSON.parse(json) } }));

const Message = z.union([
  z.object({ role: z.enum(['system', 'developer']), content: z.string() }),
  z.object({ role: z.literal('user'), content: z.union([z.string().transform((text) => [{ text }]), z.array(Block)]) }),
  z.object({ role: z.literal('assistant'), content: z.string().nullish(), tool_calls: z.array(ToolCall).default([]) }),
  z.object({ role: z.literal('tool'), tool_call_id: z.string(), content: z.string() }),
]);

const Body = z.object({
  model: z.string(),
  stream: z.literal(true),
  tools: z
    .array(z.object({ function: z.object({ name: z.string(), parameters: z.object({ type: z.literal('object') }) }) }))
    .max(128)
    .default([]),
  messages: z.array(Message),
});

const chunk = (rest: object): string => sse({ id: 'chatcmpl-1', object: 'chat.completion.chunk', ...rest });
const delta = (change: object, reason: string | null = null): string =>
  chunk({ choices: [{ index: 0, delta: change, finish_reason: reason }] });

export const openai: Format = {
  name: 'openai',
  path: /\/chat\/completions$/,
  keyOf: ({ headers }) => headers.authorization?.replace(/^Bearer /, ''),
  read(body) {
    const { model, tools, messages } = Body.parse(body);
    const prompt: Prompt = { model, system: '', tools: tools.map((tool) => tool.function.name), messages: [] };
    for (const message of messages) {
      if (message.role === 'user') prompt.messages.push({ role: 'user', parts: message.content });
      else if (message.role === 'assistant') {
        const said = message.content ? [{ text: message.content }] : [];
        prompt.messages.push({ role: 'assistant', parts: [...said, ...message.tool_calls] });
      } else if (message.role === 'tool') {
        // Each result is a message of its own here, and a block of one message in the other formats.
        if (prompt.messages.at(-1)?.role !== 'user') prompt.messages.push({ role: 'user', parts: [] });
        prompt.messages.at(-1)?.parts.push({ result: { callId: message.tool_call_id, text: message.content } });
      } else prompt.system += message.content;
    }
    return prompt;
  },
  stream: ({ pieces, calls, truncated, usage }) => [
    delta({ role: 'assistant', content: '' }),
    ...pieces.map((content) => delta({ content })),
    ...calls.flatMap(({ id, name, input }, index) => [
      delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
      ...fragmentsOf(input).map((json) => delta({ tool_calls: [{ index, function: { arguments: json } }] })),
    ]),
    delta({}, truncated ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop'),
    chunk({ choices: [], usage: { prompt_tokens: usage.input, completion_tokens: usage.output } }),
    'data: [DONE]\n\n',
  ],
  refuse(why, detail) {
    const errors: Record<Refusal, [number, string | null, string]> = {
      'wrong-key': [401, 'invalid_api_key', `Incorrect API key provided: ${detail}.`],
      invalid: [400, null, detail],
      'rate-limit': [429, 'rate_limit_exceeded', 'Rate limit reached on tokens per min.'],
      overload: [503, null, 'The engine is currently overloaded, please try again later.'],
      overflow: [400, 'context_length_exceeded', "This model's maximum context length is 128000 tokens."],
    };
    const [status, code, message] = errors[why];
    return { status, body: { error: { message, type: 'invalid_request_error', param: null, code } } };
  },
  interruption: sse({ error: { message: 'The server had an error.', type: 'server_error', param: null, code: null } }),
};
