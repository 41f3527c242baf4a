import { gate, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { executed, shareModel, TOOLS } from './support/coworkers.ts';
import { ANN, shareOnedoor } from './support/onedoor.ts';

const PROVIDERS = ['anthropic', 'openai', 'openai-compatible', 'google'];
const WRONG_KEY = 'sk-not-the-right-key';
const model = await shareModel();
const agentOn = (provider, more = {}) => ({
  owner: ANN,
  tools: './tools.ts',
  model: { ...model.settings('simulated', provider), price: { input: 3, output: 15 }, ...more },
});
const shared = shareOnedoor({
  files: { 'tools.ts': TOOLS },
  secrets: [model.apiKey, WRONG_KEY],
  config: {
    agents: Object.fromEntries([
      ...PROVIDERS.map((provider) => [provider, agentOn(provider)]),
      ...PROVIDERS.map((provider) => [
        `locked-${provider}`,
        { ...agentOn(provider, { apiKey: WRONG_KEY }), maxRetries: 2 },
      ]),
      ['small', agentOn('anthropic', { contextTokens: 2000 })],
    ]),
  },
});

/** Runs every provider at once, each on its own list of replies. */
async function onEach(providers, replies) {
  const sent = (agent) => model.requests.filter(({ text }) => text.endsWith(` ${agent}`));
  model.script = ({ text }) => replies[sent(text.split(' ').at(-1)).length - 1];
  const runs = await Promise.all(providers.map((agent) => shared.current.run({ agent, message: agent })));
  return runs.map((run) => ({ ...run, requests: sent(run.agent) }));
}

test('every provider makes parallel tool calls, gets each result back, and has its usage recorded', async () => {
  const { run, write } = shared.current;
  const calls = ['a', 'b'].map((what) => ({ name: 'look', input: { what, slow: true } }));
  model.script = inRounds({ text: '\n\n', calls, usage: { input: 900, output: 90 } });
  for (const agent of PROVIDERS) {
    const { run_id } = await run({ agent, message: 'Look.', wait: false });
    // Neither call returns until both have begun.
    await waitFor(async () => (await executed(shared.current, run_id)).length === 2);
    await write(`open-${run_id}`, '');
    expect(await shared.current.runWhen(run_id, 'completed')).toMatchObject({
      response: 'look did a\nlook did b',
      tool_calls: calls.map(({ name, input }) => ({ name, arguments: input, status: 'done' })),
      usage: { input_tokens: 1000, output_tokens: 100, cost: expect.closeTo(0.0045, 6) },
    });
  }
  expect(new Set(model.requests.map(({ format }) => format)).size).toBe(3);
});

test.each(['anthropic', 'openai'])('%s: the answer shows while it is still being written', async (agent) => {
  const rest = gate();
  model.script = () => ({ text: ['One, ', 'two.'], hold: rest.opened });
  const asking = shared.current.spawn(['ask', '--agent', agent, 'Count.']);
  await waitFor(() => asking.stdout === 'One, two.');
  expect((await shared.current.rows('runs')).filter(({ status }) => status === 'running')).toHaveLength(1);
  rest.open();
  expect(await asking.closed).toMatchObject({ code: 0, stdout: 'One, two.\n' });
});

test('a 429, overload or a broken stream is tried again, and leaves no trace in the answer', async () => {
  const faults = [
    { refuse: 'rate-limit', retryAfterSeconds: 0 },
    { refuse: 'overload' },
    { breaks: 'error' },
    ...['cut', 'ended', 'error'].map((breaks) => ({ text: 'Half', calls: [{ name: 'look' }], breaks })),
  ];
  const sent = (text) => model.requests.filter((request) => request.text.endsWith(text)).length;
  model.script = ({ text }) => (sent(text) === 1 ? faults[text.at(-1)] : 'The whole answer.');
  const cases = PROVIDERS.flatMap((agent) => faults.map((_, index) => ({ agent, message: `${agent} ${index}` })));
  const runs = await Promise.all(cases.map((body) => shared.current.run(body)));
  expect(runs).toMatchObject(cases.map(() => ({ response: 'The whole answer.', tool_calls: [] })));
  expect(cases.map(({ message }) => sent(message))).toEqual(cases.map(() => 2));
});

test('a provider that stays unavailable, or asks for a long wait, fails the run with the cause', async () => {
  const busy = (retryAfterSeconds) => ({ refuse: 'rate-limit', retryAfterSeconds });
  const [tired] = await onEach(['anthropic'], Array(9).fill(busy(0)));
  const [putOff] = await onEach(['openai'], [busy(3600)]);
  expect(tired).toMatchObject({ error: expect.stringMatching(/not available.*per minute/), requests: { length: 5 } });
  expect(putOff).toMatchObject({ error: expect.stringMatching(/not available.*Rate limit/), requests: { length: 1 } });
});

test('a wrong key gets one request and one clear notice, whatever the retries', async () => {
  const { mention, settle, replies } = shared.current;
  const threads = await Promise.all(PROVIDERS.map((provider) => mention(`locked-${provider} hello`)));
  await settle();
  for (const thread of threads) {
    expect(await replies(thread)).toEqual([expect.stringMatching(/refused the API key.*model\.apiKey/)]);
  }
  expect(model.requests.map(({ key }) => key)).toEqual(PROVIDERS.map(() => WRONG_KEY));
});

test('a refused request is not repeated, nor taken for an overflow, and its error loses the key that it echoes', async () => {
  const detail = `max_tokens is over the maximum allowed number of output tokens for ${model.apiKey}`;
  for (const run of await onEach(PROVIDERS, [{ refuse: 'invalid', detail }])) {
    expect(run).toMatchObject({ error: expect.stringMatching(/400.*tokens for \[redacted]/), requests: { length: 1 } });
  }
});

test('an answer that the output limit cut off says so', async () => {
  for (const run of await onEach(PROVIDERS, [{ text: 'It was a dark', truncated: true }])) {
    expect(run.response).toMatch(/^It was a dark\n\n.*maxOutputTokens/);
  }
});

test('a mistaken tool call is told to the model, and runs nothing', async () => {
  const calls = [
    { name: 'invented', input: {} },
    { name: 'look', input: { what: 7 } },
    { name: 'look', input: '{"what": ' },
    { name: 'look', input: { what: 'a', dryRun: true } },
  ];
  for (const run of await onEach(['anthropic', 'openai'], [{ calls }, 'Sorry.'])) {
    expect(run.requests[1].results).toEqual(
      [/no such tool/, /not valid.*expected string/, /not valid/, /not valid.*dryRun/].map((text) =>
        expect.stringMatching(text),
      ),
    );
    expect(await executed(shared.current, run.run_id)).toEqual([]);
  }
});

const isSummary = ({ system }) => system.startsWith('Summarise');
const factsIn = ({ messages }) => [...new Set(JSON.stringify(messages).match(/fact\d+/g))];
/** A model that keeps every fact in its summaries, and answers with the facts that it can see. */
const recalling = (maxBytes) => (request) => {
  if (request.bytes > maxBytes) return { refuse: 'overflow' };
  return isSummary(request) || request.text.endsWith('Recall.') ? factsIn(request).join(' ') : 'Noted.';
};
async function tell(agent, count, padding) {
  const turn = (message, wait) => shared.current.run({ agent, message, conversation_key: `${count}/${padding}`, wait });
  const facts = Array.from({ length: count }, (_, index) => `fact${index}`);
  for (const fact of facts) await turn(`${fact} ${'x'.repeat(padding)}`, false);
  return { facts: facts.join(' '), recalled: await turn('Recall.', true) };
}

test('a session that outgrows the stated context is summarised before it overflows, and not on every turn', async () => {
  model.script = recalling(Infinity);
  const { facts, recalled } = await tell('small', 16, 400);
  expect(recalled.response).toBe(facts);
  expect(Math.max(...model.requests.map(({ messages }) => JSON.stringify(messages).length))).toBeLessThan(4500);
  expect(model.requests.filter(isSummary).length).toBeLessThan(5);
});

test('a session of many short turns keeps what its first turn said', async () => {
  model.script = recalling(Infinity);
  const { facts, recalled } = await tell('anthropic', 55, 0);
  expect(recalled.response).toBe(facts);
});

test('an overflow that the provider reports is summarised away, and no prompt is sent twice', async () => {
  model.script = recalling(12_000);
  for (const agent of ['anthropic', 'openai', 'google']) {
    const { facts, recalled } = await tell(agent, 5, 3000);
    expect(recalled.response).toBe(facts);
  }
  expect(model.requests.some(({ bytes }) => bytes > 12_000)).toBe(true);
  const prompts = model.requests.map(({ format, messages }) => JSON.stringify([format, messages]));
  expect(new Set(prompts).size).toBe(prompts.length);
});

test('a tool result that overflows is cut to fit', async () => {
  const script = inRounds({ calls: [{ name: 'look', input: { what: 'y'.repeat(20_000) } }] });
  model.script = (request) => (request.bytes > 35_000 ? { refuse: 'overflow' } : script(request));
  const { response } = await shared.current.run({ agent: 'openai', message: 'Look.' });
  expect(response).toMatch(/^look did y+\n\[cut: \d+ more characters]$/);
});

test('a message that cannot fit gets one notice, spoils no later turn, and reset empties the session', async () => {
  const { mention, say, replies, rows, settle } = shared.current;
  model.script = recalling(12_000);
  const threadTs = await mention('anthropic fact1');
  await say('z'.repeat(20_000), { threadTs });
  await say('Recall.', { threadTs });
  await replies(threadTs, 3);
  await say('reset', { threadTs });
  await say('Recall.', { threadTs });
  await settle();

  expect((await replies(threadTs, 5)).slice(0, 4)).toEqual([
    'Noted.',
    expect.stringMatching(/too long for the model.*reset/),
    'fact1',
    expect.stringMatching(/^Starting afresh/),
  ]);
  const prompts = model.requests.map(({ messages }) => JSON.stringify(messages));
  expect(new Set(prompts).size).toBe(prompts.length);
  expect(model.requests.at(-1).messages).toEqual([{ role: 'user', text: 'Ann: Recall.' }]);
  const runs = (await rows('runs')).filter(({ to }) => to?.thread === threadTs);
  expect(new Set(runs.map(({ sessionId }) => sessionId)).size).toBe(2);
});
