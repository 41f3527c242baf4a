import { waitFor } from '@onedoor/testing/wait-for';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { startA2aAgents } from './support/a2a-agents.ts';
import { startAguiAgent } from './support/agui-agents.ts';
import { ANN, shareOnedoor } from './support/onedoor.ts';
import { freePort } from './support/processes.ts';
import { decide, REMOTE_TOKEN, startRemoteServer } from './support/remote-server.ts';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;
const WRONG_TOKEN = 'a-token-that-is-wrong';

const [a2a, agui, stranger] = await Promise.all([startA2aAgents(), startAguiAgent(), startRemoteServer()]);
const [deadPort, latePort] = [await freePort(), await freePort()];
afterAll(() => [a2a, agui, stranger].map((server) => server.close()));

a2a.mount('/new');
a2a.mount('/old', { version: '0.3' });
a2a.mount('/rest', { binding: 'HTTP+JSON' });
a2a.mount('/plain', { streaming: false });
a2a.mount('/locked');
a2a.mount('/astray', { url: `${stranger.url}/rpc` });
agui.app.post('/moved', (_request, response) => response.redirect(307, '/locked/agent'));
agui.app.post('/astray', (_request, response) => response.redirect(307, `${stranger.url}/agent`));
agui.app.post('/gateway', (_request, response) => response.sendStatus(504));

const headers = { Authorization: `Bearer ${REMOTE_TOKEN}` };
const wrong = { Authorization: `Bearer ${WRONG_TOKEN}` };
const REMOTES = {
  a2a: { url: `${a2a.url}/new` },
  'a2a-card': { url: `${a2a.url}/new/.well-known/agent-card.json` },
  'a2a-endpoint': { url: `${a2a.url}/new/rpc` },
  'a2a-old': { url: `${a2a.url}/old/` },
  'a2a-old-endpoint': { url: `${a2a.url}/old/rpc` },
  'a2a-rest': { url: `${a2a.url}/rest` },
  'a2a-plain': { url: `${a2a.url}/plain` },
  'a2a-plain-endpoint': { url: `${a2a.url}/plain/rpc` },
  'a2a-locked': { url: `${a2a.url}/locked`, headers },
  'a2a-idempotent': { url: `${a2a.url}/new`, idempotent: true },
  'a2a-wrong-token': { url: `${a2a.url}/locked`, headers: wrong },
  'a2a-wrong-url': { url: `${a2a.url}/nothing` },
  'a2a-dead': { url: `http://127.0.0.1:${deadPort}` },
  'a2a-astray': { url: `${a2a.url}/astray`, headers },
  agui: { url: `${agui.url}/agent` },
  'agui-moved': { url: `${agui.url}/moved`, headers },
  'agui-idempotent': { url: `${agui.url}/agent`, idempotent: true },
  'agui-wrong-token': { url: `${agui.url}/locked/agent`, headers: wrong },
  'agui-wrong-url': { url: `${agui.url}/nothing` },
  'agui-dead': { url: `http://127.0.0.1:${deadPort}` },
  'agui-late': { url: `http://127.0.0.1:${latePort}/agent` },
  'agui-astray': { url: `${agui.url}/astray`, headers },
  'agui-gateway': { url: `${agui.url}/gateway` },
};
const agents = Object.fromEntries(
  Object.entries(REMOTES).map(([id, remote]) => [id, { owner: ANN, [id.split('-')[0]]: remote }]),
);
const shared = shareOnedoor({ config: { agents }, secrets: [REMOTE_TOKEN, WRONG_TOKEN] });

const run = (agent, message, more) => shared.current.run({ agent, message, ...more });
const start = (agent, message, more) => run(agent, message, { wait: false, ...more });
const when = (status, { run_id }) => shared.current.runWhen(run_id, status);
const completed = (response) => ({ status: 'completed', error: null, response });
const failed = (error) => ({ status: 'failed', error: expect.stringMatching(error) });
const upload = async (name, bytes) =>
  (await shared.current.api('POST', `/files?name=${name}`, bytes, { headers: { 'content-type': 'text/plain' } })).body
    .id;
const download = async ({ url }) => (await fetch(url)).text();
const taskIsRecorded = ({ run_id }, count = 1) =>
  waitFor(async () => {
    const steps = (await shared.current.rows('steps')).filter(({ runId }) => runId === run_id);
    return steps.filter(({ name, status }) => name === 'remote.task' && status === 'done').length === count;
  });
const isRetried = ({ run_id }) =>
  waitFor(async () => (await shared.current.rows('runs')).some(({ runId, retries }) => runId === run_id && retries));
const forEach = (items, check) => Promise.all(items.map(check));
const answer = async (waiting, text) => {
  await decide(shared.current, waiting, text);
  return waitFor(async () => {
    const { body } = await shared.current.api('GET', `/runs/${waiting.run_id}`);
    return !['queued', 'running'].includes(body.status) && body;
  });
};

describe('an A2A agent', () => {
  test('answers by base URL, card or endpoint, in either version, with or without a stream', async () => {
    const kinds = ['card', 'endpoint', 'old', 'old-endpoint', 'rest', 'plain', 'plain-endpoint', 'locked'];
    await forEach(['a2a', ...kinds.map((kind) => `a2a-${kind}`)], async (agent) => {
      expect(await run(agent, `echo ${agent}`), agent).toMatchObject(completed(`You said: echo ${agent}`));
      expect(a2a.got(`echo ${agent}`)).toHaveLength(1);
    });
    expect(await run('a2a', 'status')).toMatchObject(completed('Only a status.'));
    expect(await run('a2a', 'hello')).toMatchObject(completed('A message for: hello'));
  });

  test('keeps one context for each session', async () => {
    const keys = { 'echo 1': 'ours', 'echo 2': 'ours', 'echo 3': 'theirs' };
    for (const [text, conversation_key] of Object.entries(keys)) await run('a2a', text, { conversation_key });
    const [first, second, other] = Object.keys(keys).map((text) => a2a.got(text)[0].contextId);
    expect(first).toMatch(UUID);
    expect(second).toBe(first);
    expect(other).not.toBe(first);
  });

  test('gets attachments, and its files become artifacts', async () => {
    for (const size of [5, 4_000_000]) {
      const attachments = [await upload('notes.txt', new Uint8Array(size))];
      expect(await run('a2a', 'echo', { attachments })).toMatchObject(
        completed(`You said: echo notes.txt text/plain ${size}`),
      );
    }
    const { response, artifacts } = await run('a2a', 'report');
    expect(artifacts).toMatchObject([{ name: 'sales.csv', kind: 'document' }]);
    expect(response).toBe(
      `Here it is.\n\n[big.zip](https://example.com/big.zip)\n\n- [sales.csv](${artifacts[0].url})`,
    );
    expect(await download(artifacts[0])).toBe('a,b\n1,2\n');
  });

  test('asks the person, and gets each answer in its task', () =>
    forEach(['a2a', 'a2a-old', 'a2a-plain'], async (agent) => {
      const first = await run(agent, `book ${agent}`, { headless: false });
      expect(first).toMatchObject({
        status: 'input-required',
        approvals: [{ kind: 'question', input: 'Which city?' }],
      });
      const second = await answer(first, 'Springfield');
      expect(second.approvals).toMatchObject([{ input: 'Which Springfield?' }]);
      expect(await answer(second, `Ohio ${agent}`)).toMatchObject(completed(`Booked Ohio ${agent}.`));
      expect(a2a.got(`book ${agent}`)).toMatchObject([{ taskId: a2a.got(`Ohio ${agent}`)[0].taskId }]);
    }));

  test('has its task cancelled when the run has ended, and not when a retry takes it up', async () => {
    expect(await run('a2a', 'book headless')).toMatchObject(failed(/nobody to ask.*Which city\?/s));
    const retried = await start('a2a', 'slow retried', { timeout: 2, max_retries: 3 });
    const timedOut = await start('a2a', 'slow timed out', { timeout: 2 });
    expect(await answer(await run('a2a', 'book denied', { headless: false }))).toMatchObject(failed(/Denied by ann/));
    const started = await start('a2a', 'slow cancelled');
    await taskIsRecorded(started);
    await shared.current.api('POST', `/runs/${started.run_id}/cancel`);
    expect(await when('failed', timedOut)).toMatchObject(failed(/timed out/));
    for (const text of ['book headless', 'book denied', 'slow timed out', 'slow cancelled'])
      await waitFor(() => a2a.cancelled.includes(a2a.got(text)[0].taskId));

    await isRetried(retried);
    a2a.gate('slow retried').open();
    expect(await when('completed', retried)).toMatchObject(completed('Before. After.'));
    expect(a2a.got('slow retried')).toHaveLength(1);
    expect(a2a.cancelled).not.toContain(a2a.got('slow retried')[0].taskId);
  });

  test('is reattached to when its stream breaks, unless the task is unknown to either side', async () => {
    const texts = ['slow cut', 'slow forgotten', 'silent cut'];
    const [kept, forgotten, silent] = await Promise.all(texts.map((text) => start('a2a', text, { max_retries: 2 })));
    await Promise.all([taskIsRecorded(kept), taskIsRecorded(forgotten), waitFor(() => a2a.got('silent cut').length)]);
    const { taskId } = a2a.got('slow cut')[0];
    a2a.forget(a2a.got('slow forgotten')[0].taskId);
    for (const text of texts) a2a.cut(text);
    await waitFor(() =>
      a2a.requests.some(({ body }) => body?.method === 'SubscribeToTask' && body.params.id === taskId),
    );
    a2a.gate('slow cut').open();
    expect(await when('completed', kept)).toMatchObject(completed('Before. After.'));
    expect(await when('failed', forgotten)).toMatchObject(failed(/outcome unknown.*Cannot reattach/));
    expect(await when('failed', silent)).toMatchObject(failed(/outcome unknown/));
    for (const text of texts) expect(a2a.got(text)).toHaveLength(1);
  });
});

describe('an AG-UI agent', () => {
  test('gets one thread for each session, with the history under steady ids, and attachments', async () => {
    const conversation_key = 'ours';
    expect(await run('agui', 'echo 1', { conversation_key })).toMatchObject(completed('You said: echo 1'));
    const attachments = [await upload('notes.txt', Buffer.from('hi'))];
    expect(await run('agui', 'snapshot', { conversation_key, attachments })).toMatchObject(
      completed('From a snapshot.'),
    );
    expect(await run('agui-moved', 'echo 2')).toMatchObject(completed('You said: echo 2'));

    const [first, second, other] = ['echo 1', 'snapshot', 'echo 2'].map((text) => agui.got(text)[0].input);
    expect(first.threadId).toMatch(UUID);
    expect(second.threadId).toBe(first.threadId);
    expect(other.threadId).not.toBe(first.threadId);
    const file = { type: 'document', source: { type: 'data', value: 'aGk=', mimeType: 'text/plain' } };
    expect(second.messages).toMatchObject([
      first.messages[0],
      { role: 'assistant', content: 'You said: echo 1' },
      { role: 'user', content: [{ text: 'snapshot' }, file] },
    ]);
  });

  test("gives a tool's file as an artifact", async () => {
    const { artifacts } = await run('agui', 'chart');
    expect(artifacts).toMatchObject([{ name: 'image.png', kind: 'image' }]);
    expect(await download(artifacts[0])).toBe('pixels');
  });

  test('asks the person for each interrupt, and resumes with values of its schemas, and its own state', async () => {
    const first = await run('agui', 'refund 7', { headless: false });
    expect(first.approvals[0].input).toMatch(/^I found the order.*`refund`.*"amount": 40.*yes or no\.$/s);
    const again = await answer(first, 'perhaps');
    expect(again.approvals[0].input).toMatch(/^The agent cannot use that answer.*yes or no\.$/s);
    const second = await answer(again, 'No.');
    expect(second.approvals[0].input).toBe('How?\n\nAnswer with one of: Card, Voucher.');
    expect(await answer(second, 'voucher')).toMatchObject(completed('[{"approved":false},{"way":"Voucher"}]'));
    expect(agui.got('refund 7')).toHaveLength(2);
    const { state, messages } = agui.got('refund 7')[1].input;
    expect(state).toEqual({ order: 7 });
    expect(messages.flatMap(({ toolCalls = [] }) => toolCalls)).toMatchObject([{ id: 'call-1' }]);
  });

  test('has its interrupts cancelled by a headless run, and its connection closed by a cancel', async () => {
    expect(await run('agui', 'refund headless')).toMatchObject(failed(/nobody to ask/));
    expect(agui.got('refund headless')[1].input.resume).toMatchObject([
      { status: 'cancelled' },
      { status: 'cancelled' },
    ]);
    const started = await start('agui', 'slow cancelled');
    const remote = await waitFor(() => agui.got('slow cancelled')[0]);
    await shared.current.api('POST', `/runs/${started.run_id}/cancel`);
    await waitFor(() => remote.closed);
  });

  test('is sent a message again after a broken stream only if it is idempotent', async () => {
    const breakOff = async (agent, text, how, more) => {
      const result = run(agent, text, more);
      (await waitFor(() => agui.got(text)[0]))[how]();
      return { ...(await result), sent: agui.got(text).length };
    };
    for (const how of ['cut', 'end']) {
      const unknown = { ...failed(/outcome unknown/), sent: 1 };
      expect(await breakOff('agui', `slow ${how}`, how, { max_retries: 2 })).toMatchObject(unknown);
    }
    expect(await breakOff('agui-idempotent', 'slow twice', 'cut')).toMatchObject({
      ...completed('Before. After.'),
      sent: 2,
    });
    expect(await run('agui-gateway', 'echo', { max_retries: 2 })).toMatchObject(failed(/outcome unknown.*504/));
    expect(agui.requests.filter(({ path }) => path === '/gateway')).toHaveLength(1);
  });

  test('is tried again after a refused connection', async () => {
    const started = await start('agui-late', 'echo late', { max_retries: 5 });
    await isRetried(started);
    const late = await startAguiAgent(latePort);
    onTestFinished(late.close);
    expect(await when('completed', started)).toMatchObject(completed('You said: echo late'));
  });
});

test('a run that is cancelled while it waits has its task or its interrupts cancelled, and sends nothing more', async () => {
  for (const [agent, text] of Object.entries({ a2a: 'book abandoned', agui: 'refund abandoned' })) {
    const { run_id, status } = await run(agent, text, { headless: false });
    expect(status).toBe('input-required');
    await shared.current.api('POST', `/runs/${run_id}/cancel`);
    await waitFor(async () => (await shared.current.events('farewell.ended')).some(({ runId }) => runId === run_id));
  }
  expect(a2a.got('book abandoned').map(({ taskId }) => a2a.cancelled.includes(taskId))).toEqual([true]);
  const resumes = agui.got('refund abandoned').map(({ input }) => input.resume?.map(({ status }) => status) ?? []);
  expect(resumes).toEqual([[], ['cancelled', 'cancelled']]);
});

describe('either kind', () => {
  const forBoth = (check) => () => forEach(Object.entries({ a2a, agui }), ([kind, server]) => check(kind, server));

  test(
    'streams its answer',
    forBoth(async (kind, server) => {
      const asking = shared.current.spawn(['ask', '--agent', kind, 'slow streamed']);
      await waitFor(() => asking.stdout === 'Before. ');
      server.gate('slow streamed').open();
      expect(await asking.closed).toMatchObject({ code: 0, stdout: 'Before. After.\n' });
    }),
  );

  test(
    'is tried again after a failure that it reports, if the run has retries',
    forBoth(async (kind) => {
      expect(await run(kind, 'flaky once')).toMatchObject(failed(/remote agent failed\. Out of paper/));
      expect(await run(kind, 'flaky twice', { max_retries: 1 })).toMatchObject(completed('Printed.'));
    }),
  );

  test(
    'fails with the cause, and leads the headers to no other origin',
    forBoth(async (kind) => {
      const errors = {
        dead: `Cannot reach the remote agent at http://127.0.0.1:${deadPort} \\(ECONNREFUSED\\)`,
        'wrong-url': `agent answers at ${kind}.url.*404`,
        'wrong-token': `refused the credentials \\(HTTP 401\\).*${kind}.headers`,
        astray: `points to ${stranger.url}, and ${kind}.headers go to no other origin`,
      };
      for (const [name, error] of Object.entries(errors))
        expect(await run(`${kind}-${name}`, 'echo')).toMatchObject(failed(new RegExp(error)));
      expect(stranger.requests).toEqual([]);
      // The agent never finishes, so the limit is met while reading.
      expect(await run(kind, 'flood')).toMatchObject(failed(/answer is over the limit of 1 MB/));
    }),
  );
});

test('after a kill, an A2A task is reattached to, and nothing else is sent again unless it is idempotent', async () => {
  const booking = await run('a2a', 'book killed', { headless: false });
  const parked = await run('agui', 'refund killed', { headless: false });
  await decide(shared.current, booking, 'slowly killed');
  const reattached = ['a2a', 'a2a-old', 'a2a-plain'].map((agent) => [agent, `slow killed ${agent}`]);
  const [unknown, resent] = [
    { a2a: 'silent killed', agui: 'slow killed' },
    { 'a2a-idempotent': 'silent resent', 'agui-idempotent': 'slow resent' },
  ].map(Object.entries);
  const all = [...reattached, ...unknown, ...resent];
  const got = ([agent, text]) => (agent.startsWith('a2a') ? a2a : agui).got(text);
  const runs = new Map();
  for (const one of all) runs.set(one, await start(...one, { max_retries: 2 }));
  await waitFor(() => all.every((one) => got(one).length === 1));
  await Promise.all([taskIsRecorded(booking, 2), ...reattached.map((one) => taskIsRecorded(runs.get(one)))]);

  const cancelledBefore = [...a2a.cancelled];
  await shared.current.process.stop('SIGKILL');
  // One task ends while we are down, and the others once we have come back to them.
  a2a.gate('slow killed a2a-old').open();
  const requestsBefore = a2a.requests.length;
  await shared.current.up();
  for (const text of ['slow killed a2a', 'slow killed a2a-plain', 'slowly killed']) {
    await waitFor(() =>
      a2a.requests.slice(requestsBefore).some(({ body }) => body?.params?.id === a2a.got(text)[0].taskId),
    );
    a2a.gate(text).open();
  }

  for (const one of reattached)
    expect(await when('completed', runs.get(one))).toMatchObject(completed('Before. After.'));
  expect(await when('completed', booking)).toMatchObject(completed('Booked slowly killed.'));
  for (const one of unknown) expect(await when('failed', runs.get(one))).toMatchObject(failed(/outcome unknown/));
  for (const one of resent) await when('completed', runs.get(one));
  expect(all.map((one) => got(one).length)).toEqual([1, 1, 1, 1, 1, 2, 2]);
  expect(a2a.got('slowly killed')).toHaveLength(1);
  expect(new Set(a2a.got('silent resent').map(({ messageId }) => messageId)).size).toBe(1);
  expect(a2a.cancelled).toEqual(cancelledBefore);
  expect(await answer(await answer(parked, 'yes'), 'card')).toMatchObject(
    completed('[{"approved":true},{"way":"Card"}]'),
  );
});
