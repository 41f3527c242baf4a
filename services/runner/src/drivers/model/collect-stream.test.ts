import { generateText, jsonSchema, simulateReadableStream, wrapLanguageModel } from 'ai';
import { expect, test } from 'vitest';
import { collectingStream } from './collect-stream.ts';

const usage = { inputTokens: { total: 3 }, outputTokens: { total: 2 } };
const signed = (signature) => ({ anthropic: { signature } });

test('reasoning, text and calls go back to the provider in order with their signatures, and only text is shown', async () => {
  const chunks = [
    { type: 'reasoning-start', id: '0' },
    { type: 'reasoning-delta', id: '0', delta: 'Let me ' },
    { type: 'text-start', id: '0' },
    { type: 'reasoning-delta', id: '0', delta: 'look.' },
    { type: 'reasoning-delta', id: '0', delta: '', providerMetadata: signed('of-reasoning') },
    { type: 'reasoning-end', id: '0' },
    { type: 'text-delta', id: '0', delta: 'One ' },
    { type: 'text-delta', id: '0', delta: 'moment.' },
    { type: 'text-end', id: '0', providerMetadata: signed('of-text') },
    { type: 'tool-input-start', id: 'c1', toolName: 'find' },
    { type: 'tool-input-delta', id: 'c1', delta: '{}' },
    { type: 'tool-call', toolCallId: 'c1', toolName: 'find', input: '{}', providerMetadata: signed('of-call') },
    { type: 'finish', finishReason: { unified: 'tool-calls', raw: 'tool_use' }, usage },
  ];
  const doStream = async () => ({ stream: simulateReadableStream({ chunks }) });
  const shown = [];
  const { response } = await generateText({
    model: wrapLanguageModel({
      model: { specificationVersion: 'v3', provider: 'scripted', modelId: 'one', supportedUrls: {}, doStream },
      middleware: collectingStream((text) => shown.push(text)),
    }),
    prompt: 'Where is it?',
    tools: { find: { inputSchema: jsonSchema({ type: 'object' }) } },
  });
  expect(shown).toEqual(['One ', 'moment.']);
  expect(response.messages[0].content).toMatchObject([
    { type: 'reasoning', text: 'Let me look.', providerOptions: signed('of-reasoning') },
    { type: 'text', text: 'One moment.', providerOptions: signed('of-text') },
    { type: 'tool-call', toolCallId: 'c1', input: {}, providerOptions: signed('of-call') },
  ]);
});
