import { urlOfArtifact } from '@onedoor/contracts';
import { call as callTool, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { lagMsOf } from '../libs/log/src/lag.ts';
import { call, linkFor, loginOf, permalinkOf, readEvents, redeem, TELLER, withSecrets } from './support/console.ts';
import { shareModel } from './support/coworkers.ts';
import { ANN, BOB, shareOnedoor } from './support/onedoor.ts';
import { withLog } from './support/stored.ts';

const model = await shareModel();
const shared = shareOnedoor({
  files: { 'teller.mjs': TELLER },
  config: {
    agents: {
      teller: { owner: ANN, module: './teller.mjs', default: true },
      vault: { name: 'Hush vault', owner: ANN, module: './teller.mjs', access: [] },
      watcher: { owner: ANN, model: model.settings(), approvals: { set_watch: false } },
    },
    workflows: {
      hers: {
        owner: ANN,
        trigger: { message: { keywords: 'flow' } },
        steps: [{ post: { to: 'origin', text: 'hush' } }],
      },
    },
  },
});
const as = (headers) => (method, path, body) => call(shared.current, headers, method, path, body);
const chat = async (headers, message, more) =>
  (
    await as(headers)('POST', '/runs', {
      agent: 'teller',
      message,
      conversation_key: message,
      headless: false,
      wait: false,
      ...more,
    })
  ).body;

test('a link signs in once and in time, and its cookie changes nothing for another site', async () => {
  const onedoor = shared.current;
  const link = (await onedoor.cli(['sign-in', '--user', ' Bob@Example.com'])).stdout;
  expect((await redeem(onedoor, link, {})).status).toBe(403);
  expect((await redeem(onedoor, `${link.trim()}x`)).status).toBe(403);
  expect(await (await redeem(onedoor, await linkFor(onedoor, BOB, Date.now() - 3_601_000))).text()).toContain(
    'expired',
  );

  const answers = await Promise.all([redeem(onedoor, link), redeem(onedoor, link)]);
  expect(answers.map(({ status }) => status).sort()).toEqual([204, 403]);
  const setCookie = answers.find(({ ok }) => ok).headers.get('set-cookie');
  expect(setCookie).toMatch(/HttpOnly; SameSite=Lax/);
  const cookie = setCookie.split(';')[0];
  const [bare, bob] = [as({ cookie }), as({ cookie, 'x-onedoor-console': '1' })];
  expect((await bare('GET', '/login')).body.you).toEqual({ name: BOB, kind: 'person', admin: false });
  expect((await bare('POST', '/keys', {})).status).toBe(403);
  expect((await bob('POST', '/keys', { user: ANN })).status).toBe(403);

  // Signed in, he is of the workspace. His key runs only his own agents, and makes no keys.
  const withKey = as({ authorization: `Bearer ${(await bob('POST', '/keys', {})).body.key}` });
  expect((await bob('POST', '/runs', { agent: 'teller', message: 'hi' })).status).toBe(200);
  expect((await withKey('POST', '/runs', { agent: 'teller', message: 'hi' })).status).toBe(403);
  expect((await withKey('POST', '/keys', {})).status).toBe(403);
  await bob('DELETE', '/login');
  expect((await bob('GET', '/sessions')).status).toBe(401);

  const page = await fetch(`${onedoor.url}/sessions/any`, { headers: { accept: 'text/html' } });
  expect(page.headers.get('content-security-policy')).toMatch(
    /^default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';/,
  );
  expect([page.status, page.headers.get('cache-control')]).toEqual([200, 'no-store']);
});

test('every route of the OpenAPI document refuses a stranger, and shows the wrong person nothing', async () => {
  const onedoor = shared.current;
  const [ann, bob, operator] = await Promise.all([loginOf(onedoor, ANN), loginOf(onedoor, BOB), loginOf(onedoor)]);
  const upload = await fetch(`${onedoor.url}/api/v1/files?name=hush.txt`, {
    method: 'POST',
    headers: ann,
    body: 'hush',
  });
  const done = await chat(ann, 'hush', { agent: 'vault', wait: true, attachments: [(await upload.json()).id] });
  const waiting = await chat(ann, 'approve hush', { agent: 'vault', wait: true });
  const automation = { agent: 'vault', every: '1h', task: 'hush', to: ['owner'] };
  await as(ann)('POST', '/automations', { id: 'hers', ...automation });
  onedoor.slack.inject({ method: 'chat.postMessage', fault: { kind: 'error', error: 'is_archived' } });
  const link = permalinkOf(await onedoor.mention('hush'));
  const letter = await waitFor(async () => (await as(operator)('GET', '/dead-letters')).body.items[0]);

  await onedoor.say('flow hush');
  const execution = await waitFor(async () =>
    (await as(ann)('GET', '/executions')).body.items.find(({ status }) => status === 'completed'),
  );
  model.script = inRounds(callTool('set_watch', { condition: 'hush' }), 'Watching.');
  await chat(ann, 'hush', { agent: 'watcher', wait: true });
  const [watch] = (await as(ann)('GET', '/watches')).body.items;

  const digest = done.artifacts[0].url.split('/').at(-2);
  const expired = await withSecrets(onedoor, (secrets) =>
    urlOfArtifact('', secrets, { runId: done.run_id, digest, name: 'hush.txt', expires: 1 }).replace('/api/v1', ''),
  );
  const opened = await Promise.all([ann, bob, {}].map((headers) => as(headers)('GET', expired)));
  expect(opened.map(({ status }) => status)).toEqual([200, 404, 401]);

  const ids = {
    runs: waiting.run_id,
    sessions: waiting.session_id,
    approvals: waiting.approvals[0].approval_id,
    agents: 'vault',
    automations: 'hers',
    keys: (await as(ann)('POST', '/keys', {})).body.id,
    'dead-letters': letter.id,
    platforms: 'slack',
    workflows: 'hers',
    executions: execution.execution_id,
    watches: watch.id,
  };
  const bodies = {
    'post /runs': { agent: 'vault', message: 'x' },
    'post /sessions/reset': { agent: 'vault', conversation_key: 'hush' },
    'post /approvals/{id}/decision': { decision: 'approve' },
    'put /agents/{id}': { type: 'any', owner: BOB },
    'patch /agents/{id}': { enabled: false },
    'patch /agents/{id}/triggers': { mention: false },
    'post /automations': { ...automation, task: 'x' },
    'put /automations/{id}': { ...automation, agent: 'teller', task: 'x' },
    'patch /automations/{id}': { enabled: true },
    'patch /workflows/{id}': { enabled: false },
    'post /keys': { user: ANN },
    'post /login': { ticket: 'made.up' },
  };
  const query = `?${new URLSearchParams({ link, kind: 'memory', name: 'x.txt' })}`;
  const { paths } = (await as({})('GET', '/openapi.json')).body;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { security }]) => ({ method, path: path.replace('/api/v1', ''), security })),
  );
  expect(routes.length).toBeGreaterThan(40);
  await onedoor.settle();
  const hers = async () =>
    JSON.stringify(
      await Promise.all(
        ['runs', 'agents', 'approvals', 'api_keys', 'automations', 'watches', 'parts'].map(onedoor.rows),
      ),
    );
  const before = await hers();

  const open = [];
  for (const { method, path, security } of routes.filter((route) => route.method !== 'head')) {
    const name = `${method} ${path}`;
    const known = { id: ids[path.split('/')[1]] ?? 'hers', runId: done.run_id, digest, name: 'hush.txt' };
    const url = path.replace(/\{(\w+)\}/g, (_, key) => known[key] ?? 'hers') + query;
    const body = method === 'get' || method === 'delete' ? undefined : (bodies[name] ?? {});
    const signedOut = await as({})(method.toUpperCase(), url, body);
    if (security?.length === 0) open.push(name);
    else expect(signedOut.status, name).toBe(401);
    const wrong = name === 'delete /login' ? signedOut : await as(bob)(method.toUpperCase(), url, body);
    if (path.includes('{'))
      expect([401, 403, 404, ...(name === 'put /agents/{id}' ? [400] : [])], `${name}: ${wrong.text}`).toContain(
        wrong.status,
      );
    expect(wrong.status, name).toBeLessThan(500);
    expect(signedOut.text + wrong.text, name).not.toMatch(/hush|ann@example/i);
  }
  expect(open.sort()).toEqual([
    'delete /login',
    'get /artifacts/{runId}/{digest}/{name}',
    'get /login',
    'get /login/oidc',
    'get /login/oidc/callback',
    'post /login',
    'post /workflows/{id}/webhook',
  ]);
  expect(await hers()).toBe(before);
  // The same addresses do show her what is hers.
  for (const path of [`/sessions/${ids.sessions}/turns`, '/sessions', '/approvals', '/automations', '/coworkers'])
    expect((await as(ann)('GET', path)).text, path).toMatch(/hush/i);
});

test('a stream resumes after any event with no gap or repeat, across a restart too, and ends with its login', async () => {
  const onedoor = shared.current;
  const ann = await loginOf(onedoor, ANN);
  const say = (message) => chat(ann, message, { conversation_key: 'streamed' });
  const { session_id: id } = await say('one |a two |b three');
  await say('second');
  const after = (events) => ({ ...ann, ...(events.length > 0 && { 'last-event-id': events.at(-1).id }) });

  // Each connection takes one event, and is dropped.
  const events = [];
  const text = () => events.filter(({ type }) => type === 'text').map((event) => [event.offset, event.text]);
  while (!events.some(({ turn, status }) => turn === 2 && status === 'completed')) {
    events.push(...(await readEvents(onedoor, after(events), id, () => true)));
    if (events.at(-1).type === 'text') await onedoor.write(text().length === 1 ? 'a' : 'b', '');
  }
  expect(text().slice(0, 2)).toEqual([
    [0, 'one '],
    [4, 'two '],
  ]);
  const states = events.filter(({ type }) => type === 'turn').map(({ turn, status }) => `${turn} ${status}`);
  expect(states).toEqual([...new Set(states)]);
  expect(events.filter(({ status }) => status === 'completed').map(({ response }) => response.trim())).toEqual([
    'one two three',
    'second',
  ]);

  await onedoor.restart('SIGKILL');
  await onedoor.runWhen((await say('third')).run_id, 'completed');
  const resumed = await readEvents(onedoor, after(events), id, async () => {
    await as(ann)('DELETE', '/login');
    await onedoor.run({ agent: 'teller', message: 'fourth', conversation_key: 'streamed' });
  });
  expect(resumed).toMatchObject([{ turn: 3, status: 'completed' }]);
});

test('sessions and the audit are paged by cursor, with nothing lost or repeated', async () => {
  const onedoor = shared.current;
  const [ann, operator] = await Promise.all([loginOf(onedoor, ANN), loginOf(onedoor)]);
  const all = async (headers, path, limit) => {
    const items = [];
    for (let cursor = ''; cursor !== null; ) {
      const { body } = await as(headers)('GET', `${path}&limit=${limit}${cursor && `&cursor=${cursor}`}`);
      items.push(...body.items);
      cursor = body.next_cursor;
    }
    return items;
  };
  await onedoor.keyFor(ANN);
  const from = new Date().toISOString();
  const runs = [];
  for (const key of ['p', 'q', 'r', 'p'])
    runs.push(await chat(ann, `${key}${runs.length}`, { conversation_key: key, wait: true }));
  const sessions = await all(ann, '/sessions?scope=chats', 2);
  expect(sessions.slice(0, 3).map(({ title }) => title)).toEqual(['p0', 'r2', 'q1']);
  expect(sessions).toEqual(await all(ann, '/sessions?scope=chats', 500));

  const inSession = await all(operator, `/audit?session=${runs[0].session_id}`, 2);
  expect(inSession.map(({ type }) => type)).toEqual(
    Array(2).fill(['run.finished', 'attempt.started', 'run.queued']).flat(),
  );
  expect(JSON.stringify(inSession)).not.toContain('"p0');
  const finished = await all(operator, `/audit?type=run.fin&agent=teller&person=${ANN}&from=${from}`, 3);
  expect(finished.map(({ run_id }) => run_id)).toEqual(runs.map(({ run_id }) => run_id).reverse());
  expect(await all(operator, '/audit?from=2999-01-01T00:00:00Z', 50)).toEqual([]);
  expect(await all(operator, '/audit?to=1999-01-01T00:00:00Z', 50)).toEqual([]);
  expect(
    await all(operator, '/audit?type=key.created&from=1960-01-01T00:00:00Z&to=2999-01-01T00:00:00Z', 50),
  ).toHaveLength((await onedoor.events('key.created')).length);
  expect(await all(operator, `/audit?person=${BOB}&from=${from}`, 50)).toEqual([]);
  expect(await all(operator, `/audit?session=${runs[1].session_id}&to=${from}`, 50)).toEqual([]);
});

test('why prints what became of a message, whether it was answered, ignored or never came', async () => {
  const onedoor = shared.current;
  const [answered, ignored] = [await onedoor.mention('hello'), await onedoor.say('just talking')];
  await onedoor.settle();
  const links = [
    ` <${permalinkOf(answered)}?thread_ts=1.2&cid=C1> `,
    permalinkOf(ignored),
    permalinkOf('1700000000.000100'),
    'hello',
  ];
  const [first, second, third, fourth] = await Promise.all(links.map((link) => onedoor.cli(['why', link])));
  expect(first.stdout).toMatch(/Received.*Routed to teller.*Attempt 1 started.*Completed.*Delivered to slack C1/s);
  expect(second.stdout).toMatch(/Received.*Ignored\. It mentions no agent/s);
  expect(third.stdout).toContain('Not received');
  expect(fourth).toMatchObject({ code: 1, stderr: expect.stringContaining('Copy link') });
});

test('overrides of triggers steer routing, outlive apply and a restart, and can be reverted', async () => {
  const onedoor = shared.current;
  const [ann, operator] = (await Promise.all([loginOf(onedoor, ANN), loginOf(onedoor)])).map(as);
  const listen = [{ room: 'C1', keywords: ['outage'] }];
  expect((await ann('PATCH', '/agents/teller/triggers', { listen })).status).toBe(403);
  await operator('PATCH', '/agents/teller/triggers', { listen });
  await ann('PATCH', '/agents/teller/triggers', { mention: false });
  expect((await onedoor.cli(['apply', '--dry-run'])).stdout).not.toContain('change settings');

  await onedoor.process.stop();
  await onedoor.configure({
    admins: [BOB],
    agents: { teller: { name: 'Renamed', owner: ANN, module: './teller.mjs' } },
  });
  await onedoor.up();
  expect((await ann('GET', '/agents/teller/triggers')).body).toMatchObject({
    mention: false,
    listen,
    differs_from_file: ['mention', 'listen'],
  });
  const [unheard, heard] = [await onedoor.mention('hello'), await onedoor.say('an outage')];
  expect(await onedoor.replies(heard)).toEqual(['an outage']);
  expect((await operator('GET', `/why?link=${permalinkOf(unheard)}`)).text).toContain('does not answer mentions');

  expect(
    (await ann('PATCH', '/agents/teller/triggers', { mention: null, listen: null })).body.differs_from_file,
  ).toEqual([]);
  const [again, missed] = [await onedoor.mention('back'), await onedoor.say('another outage')];
  await onedoor.settle();
  expect([again, missed].map((ts) => onedoor.slack.replies('C1', ts).length)).toEqual([1, 0]);
});

test('a service lags by the age of its oldest unread input, and behind HTTPS the cookie is secure', async () => {
  const onedoor = shared.current;
  const operator = as(await loginOf(onedoor));
  await waitFor(async () => {
    const { items } = (await operator('GET', '/services')).body;
    return (
      items.every(({ ready }) => ready) && items.some(({ service, lag_ms }) => service === 'outbox' && lag_ms === 0)
    );
  });
  const ageMs = Date.now() - (await onedoor.events('agent.defined'))[0].atMs;
  const stuck = { commands: 0, followed: { coordinator: { sequence: 0, counter: 0 } } };
  expect(await withLog(onedoor.stores.natsUrl, (log) => lagMsOf(log, 'outbox', stuck))).toBeGreaterThanOrEqual(ageMs);

  await onedoor.configure({ url: 'https://onedoor.example.com' });
  await waitFor(() => onedoor.process.stderr.includes('Reloaded') || onedoor.process.stdout.includes('Reloaded'));
  const answer = await redeem(onedoor, await linkFor(onedoor));
  expect(answer.headers.get('set-cookie')).toMatch(/^__Host-onedoor-login=.*; Secure/);
});
