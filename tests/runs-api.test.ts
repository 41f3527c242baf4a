import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { startGate } from './support/gate.ts';
import { ANN, BOB, shareOnedoor } from './support/onedoor.ts';

const ADMIN = 'admin@example.com';
const gate = await startGate();
const shared = shareOnedoor({
  env: gate.options.env,
  files: {
    ...gate.options.files,
    'sized.mjs':
      "export default ({ text, history }) => text === 'count' ? String(history.length) : '\"'.repeat(Number(text));",
    'stream.ts': `import type { Turn } from 'onedoor/agent';
      export default async function* (turn: Turn) {
        yield 'Before ';
        await fetch(process.env.GATE_URL!, { method: 'POST', body: JSON.stringify({ text: turn.text }) });
        yield \`after, for \${turn.sender.email}\`;
      }`,
    'broken.mjs': 'export default = ;',
  },
  config: {
    admins: [ADMIN],
    agents: {
      echo: { owner: ANN, module: './echo.mjs', default: true },
      sized: { owner: ANN, module: './sized.mjs' },
      stream: { owner: ANN, module: './stream.ts' },
      broken: { owner: ANN, module: './broken.mjs' },
      bobs: { owner: BOB, module: './echo.mjs' },
    },
  },
});

test("a message alone runs the key owner's agent, and the run can be read back", async () => {
  const { api, run } = shared.current;
  const { status, body } = await api('POST', '/runs', { message: 'hello' });
  expect([status, body]).toMatchObject([
    200,
    {
      status: 'completed',
      response: 'hello',
      artifacts: [],
      error: null,
      tool_calls: [],
      agent: 'echo',
      asked_by: ANN,
      ran_as: ANN,
    },
  ]);
  expect((await api('GET', `/runs/${body.run_id}`)).body).toEqual(body);
  expect(await run({ message: 'hello' }, { as: BOB })).toMatchObject({ agent: 'bobs' });
});

test('a run is seen by who asked and by admins, and a key runs only its own agents', async () => {
  const { api, run, url } = shared.current;
  const path = `/runs/${(await run({ message: 'private' })).run_id}`;
  expect((await api('GET', path, undefined, { as: BOB })).status).toBe(404);
  expect((await api('POST', `${path}/cancel`, undefined, { as: BOB })).status).toBe(404);
  expect((await api('GET', path, undefined, { as: ADMIN })).status).toBe(200);
  expect((await api('POST', '/runs', { agent: 'echo', message: 'hi' }, { as: BOB })).status).toBe(403);
  for (const headers of [{}, { authorization: 'Bearer odk_guessed' }]) {
    const response = await fetch(`${url}/api/v1${path}`, { headers });
    expect([response.status, response.headers.get('content-type')]).toEqual([
      401,
      expect.stringContaining('application/problem+json'),
    ]);
  }
});

test('an idempotency key gives the first outcome, even after a restart, and refuses another body', async () => {
  const { api, run, restart } = shared.current;
  const once = { headers: { 'idempotency-key': 'order-7' } };
  const [first, racing] = await Promise.all([run({ message: 'just once' }, once), run({ message: 'just once' }, once)]);
  await restart();
  expect([racing, await run({ message: 'just once' }, once)]).toEqual([first, first]);
  expect(gate.of('just once')).toHaveLength(1);
  expect(await api('POST', '/runs', { message: 'something else' }, once)).toMatchObject({
    status: 409,
    body: { code: 'key_reused' },
  });
  expect((await run({ message: 'just once' }, { ...once, as: BOB })).run_id).not.toBe(first.run_id);
});

test('turns of one session run in order, one at a time, while other sessions go on', async () => {
  const { api, run, runWhen } = shared.current;
  const first = await api('POST', '/runs', { message: 'hold first', conversation_key: 'k', wait: false });
  const second = await run({ message: 'second', conversation_key: 'k', wait: false });
  expect([first.status, second.status, second.session_id]).toEqual([202, 'queued', first.body.session_id]);
  expect(await run({ message: 'other' })).toMatchObject({ status: 'completed' });
  expect(gate.of('second')).toEqual([]);
  gate.release('hold first');
  expect(await runWhen(second.run_id, 'completed')).toMatchObject({ response: 'second' });

  expect((await api('POST', '/sessions/reset', { conversation_key: 'k' })).status).toBe(204);
  expect((await run({ message: 'third', conversation_key: 'k' })).session_id).not.toBe(second.session_id);
});

test('a run that takes too long fails, and its agent is told to stop', async () => {
  const run = await shared.current.run({ message: 'hold for ever', timeout: 1.5 });
  expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining('timed out') });
  await waitFor(() => gate.of('hold for ever').every(({ closed }) => closed));
});

test('a failure is tried again only as often as was asked', async () => {
  const { run } = shared.current;
  expect(await run({ message: 'fail once' })).toMatchObject({ status: 'failed', error: 'It broke', response: null });
  expect(await run({ message: 'fail twice', max_retries: 1 })).toMatchObject({ status: 'failed' });
  expect([gate.of('fail once').length, gate.of('fail twice').length]).toEqual([1, 2]);
});

test('cancelling a run stops its agent, and starts the next turn', async () => {
  const { api, run, runWhen } = shared.current;
  const held = await run({ message: 'hold until cancelled', conversation_key: 'c', wait: false });
  const next = await run({ message: 'next', conversation_key: 'c', wait: false });
  const arrival = await gate.reached('hold until cancelled');
  expect((await api('POST', `/runs/${held.run_id}/cancel`)).body.status).toBe('cancelled');
  await waitFor(() => arrival.closed);
  expect(await runWhen(next.run_id, 'completed')).toMatchObject({ response: 'next' });
});

test('an answer of 1 MB comes back whole, a larger one fails, and history is capped by size', async () => {
  const { run } = shared.current;
  const sized = (message) => run({ agent: 'sized', message: String(message), conversation_key: 'sizes' });
  expect((await sized(2 ** 20)).response).toHaveLength(2 ** 20);
  expect(await sized(2 ** 20 + 1)).toMatchObject({ status: 'failed', error: expect.stringContaining('1 MB') });
  await sized(10);
  // The failed turn's message and the last whole turn fit. The first answer does not, nor anything before it.
  expect((await sized('count')).response).toBe('3');
});

test('history holds the last 50 turns', async () => {
  const turn = (message) => shared.current.run({ agent: 'sized', message, conversation_key: 'long' });
  await Promise.all(Array.from({ length: 52 }, () => turn('1')));
  expect((await turn('count')).response).toBe('100');
});

test('a module that cannot load fails its run with the cause', async () => {
  const run = await shared.current.run({ agent: 'broken', message: 'hello' });
  expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining('Cannot load ./broken.mjs') });
});

test.each([
  [{}, 400, 'message'],
  [{ message: '  ' }, 400, 'must not be empty'],
  [{ message: 'hi', conversationKey: 'k' }, 400, 'conversationKey'],
  [{ message: 'hi', conversation_key: 'k'.repeat(257) }, 400, '256'],
  [{ message: 'hi', timeout: 'soon' }, 400, 'timeout'],
  [{ message: 'hi', agent: 'nobody' }, 404, 'nobody'],
  ['{"message":', 400, 'JSON'],
  [{ message: 'x'.repeat(2 ** 20) }, 413, '1 MB'],
])('a bad request gets problem details that name the cause (%#)', async (body, status, cause) => {
  const answer = await shared.current.api('POST', '/runs', body);
  expect(answer).toMatchObject({ status, body: { status, detail: expect.stringContaining(cause) } });
});

test('the largest request, with characters that Postgres refuses, is answered', async () => {
  const message = `\u0000${'é'.repeat(520_000)}`;
  const run = await shared.current.run({ message, conversation_key: '\u0000\ud800'.repeat(100), agent: 'sized' });
  expect(run.status).toBe('completed');
});

test("ask streams the answer, as the agent's owner", async () => {
  const asking = shared.current.spawn(['ask', '--agent', 'stream', 'hold the stream']);
  await waitFor(() => asking.stdout === 'Before ');
  gate.release('hold the stream');
  expect(await asking.closed).toMatchObject({ code: 0, stdout: `Before after, for ${ANN}\n` });
  expect(await shared.current.cli(['ask', 'fail aloud'])).toMatchObject({ code: 1, stdout: '', stderr: 'It broke\n' });
});

test('the API describes itself', async () => {
  const document = await (await fetch(`${shared.current.url}/api/v1/openapi.json`)).json();
  expect(document.paths['/api/v1/runs'].post.requestBody.content['application/json'].schema.required).toEqual([
    'message',
  ]);
});
