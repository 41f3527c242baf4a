import { call, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { shareModel } from './support/coworkers.ts';
import { ANN, BOB, shareOnedoor } from './support/onedoor.ts';

const model = await shareModel();
const YEARLY = '0 9 1 1 *';
const AGENT = `export default async ({ text, headless, history }) => {
  if (text === 'fail') throw new Error('The till is jammed.');
  if (text.startsWith('slowly')) await new Promise((done) => setTimeout(done, 700));
  return [text, headless ? 'headless' : 'attended', ...history.map((turn) => turn.text)].join(' | ');
};`;

const configWith = ({ access = 'workspace', task = 'v1' } = {}) => ({
  agents: {
    echo: { owner: ANN, module: './echo.mjs', default: true },
    atlas: { owner: ANN, model: model.settings(), access, channel: { visibility: 'public' } },
  },
  types: {
    shop: {
      module: './echo.mjs',
      channel: true,
      automations: { stock: { cron: YEARLY, task: 'Count.', to: 'room', enabled: true } },
    },
  },
  automations: {
    report: { agent: 'echo', cron: YEARLY, task, to: [{ slack: '#reports' }], enabled: true },
    books: { agent: 'atlas', cron: YEARLY, task: 'Close the books.', to: 'room' },
  },
  watches: { minInterval: '100ms' },
});

const shared = shareOnedoor(() => ({ config: configWith(), files: { 'echo.mjs': AGENT } }));
const api = (...request) => shared.current.api(...request);
const cli = (...args) => shared.current.cli(args);
const create = (id, body, options) =>
  api(
    'POST',
    '/automations',
    { id, agent: 'echo', task: id, ...(!body.at && !body.every && { cron: YEARLY }), ...body },
    options,
  );
const enable = (id, options, enabled = true) => api('PATCH', `/automations/${id}`, { enabled }, options);
const firesOf = async (id, options) => (await api('GET', `/automations/${id}/fires`, undefined, options)).body.items;
const textsIn = (channel) => shared.current.slack.replies(channel).map(({ text }) => text);
const postIn = (channel, words) =>
  waitFor(() => shared.current.slack.replies(channel).find(({ text }) => text.includes(words)));
const dmOf = (user) =>
  waitFor(
    () => shared.current.slack.channels().find(({ kind, members }) => kind === 'im' && members.includes(user))?.id,
  );

/** Runs it now, and gives the fire once it has this status. */
async function runNow(id, status = 'completed', options = undefined) {
  expect((await api('POST', `/automations/${id}/fires`, undefined, options)).status).toBe(202);
  return waitFor(async () => (await firesOf(id, options)).slice(0, 1).find((fire) => fire.status === status));
}

/** Has the agent call these tools in turn, and gives what they returned. */
async function ask(calls, { channel = 'C1', user = 'UBOB', handle = 'atlas' } = {}) {
  model.script = inRounds(...calls, 'Done.');
  const ts = await shared.current.mention(`${handle} please`, { channel, user });
  if (channel.startsWith('D')) await waitFor(() => model.requests.at(-1)?.round === calls.length);
  else await shared.current.replies(ts, 1, channel);
  const { results } = model.requests.splice(0).at(-1);
  return Object.assign(results, { ts });
}

test('two that fire in the same second each reach their own person, and a person who writes is not headless', async () => {
  const onedoor = shared.current;
  const pair = Object.entries({ 'for-ann': ANN, 'for-bob': BOB });
  const written = (id, person) => ({ agent: 'echo', task: `slowly ${id}`, to: [{ slack: person }] });
  for (const [id, person] of pair) {
    expect((await create(id, written(id, person))).body).toMatchObject({ enabled: false, to: [{ slack: person }] });
    await enable(id);
  }
  const at = new Date(Date.now() + 2000).toISOString();
  await Promise.all(pair.map(([id, person]) => api('PUT', `/automations/${id}`, { ...written(id, person), at })));
  await waitFor(async () => (await firesOf('for-bob')).length > 0);
  expect(await onedoor.replies(await onedoor.mention('hello'))).toEqual(['hello | attended']);
  await Promise.all([postIn('D1', 'for-ann'), postIn(await dmOf('UBOB'), 'for-bob')]);
  expect([textsIn('D1'), textsIn(await dmOf('UBOB'))]).toEqual([
    ['slowly for-ann | headless'],
    ['slowly for-bob | headless'],
  ]);
  expect(await firesOf('for-ann')).toMatchObject([
    { scheduled_at: at, status: 'completed', run_id: expect.any(String) },
  ]);
  expect((await api('GET', '/automations/for-ann')).body).toMatchObject({ state: 'finished', next_fires: [] });
});

test("a reply under a scheduled post continues from that post, in that thread's own session", async () => {
  const onedoor = shared.current;
  onedoor.slack.addChannel({ id: 'CREPORTS', name: 'reports' });
  const { run_id: runId } = await runNow('report');
  const { ts: threadTs } = await postIn('CREPORTS', 'v1 | headless');
  await waitFor(async () => (await onedoor.events('thread.opened')).some((event) => event.runId === runId));
  for (const [index, text] of ['why?', 'and then?'].entries()) {
    await onedoor.say(text, { channel: 'CREPORTS', user: 'UBOB', threadTs });
    expect((await onedoor.replies(threadTs, index + 1, 'CREPORTS'))[index]).toMatch(/attended.*v1 \| headless/s);
  }
  const [post, ...turns] = (await onedoor.rows('runs')).slice(-3).map(({ sessionId }) => sessionId);
  expect([turns[0] === turns[1], turns[0] === post]).toEqual([true, false]);
});

test('a reply under the last part of a long post is heard too', async () => {
  const onedoor = shared.current;
  onedoor.slack.addChannel({ id: 'CLONG', name: 'long', members: ['UBOT', 'UANN', 'UBOB'] });
  await create('long', { task: `Opening. ${'word '.repeat(3000)}Closing.`, to: [{ slack: 'CLONG' }] });
  await runNow('long');
  const { ts: threadTs, text } = await postIn('CLONG', 'Closing.');
  expect(text).not.toContain('Opening.');
  await waitFor(async () => (await onedoor.events('thread.opened')).some(({ thread }) => thread.endsWith(threadTs)));
  await onedoor.say('why?', { channel: 'CLONG', user: 'UBOB', threadTs });
  expect((await onedoor.replies(threadTs, 1, 'CLONG'))[0]).toMatch(/^why\? \| attended/);
});

test('a switch by hand stands over the file, is reported, and can be reverted', async () => {
  const onedoor = shared.current;
  await enable('report', undefined, false);
  await onedoor.configure(configWith({ task: 'v2' }));
  expect((await cli('apply')).stderr).toMatch(/report differs from the file.*automations revert report/);
  const report = async () => (await api('GET', '/automations/report')).body;
  await waitFor(async () => (await report()).task === 'v2');
  expect((await cli('automations', 'list')).stdout).toMatch(/report +echo .* disabled \(differs from the file\)/);
  expect((await api('DELETE', '/automations/report')).status).toBe(409);
  await cli('automations', 'revert', 'report');
  expect(await report()).toMatchObject({ enabled: true, differs_from_file: false, origin: 'config' });
});

test('taking one out of the file disables it', async () => {
  const { report: _report, ...automations } = configWith().automations;
  await shared.current.configure({ ...configWith(), automations });
  await waitFor(async () => (await api('GET', '/automations/report')).body.state === 'removed');
  expect((await api('GET', '/automations/report')).body).toMatchObject({ enabled: false, next_fires: [] });
  expect((await enable('report')).status).toBe(409);
});

test('a failure is reported to the destination, and a room that is not there to the owner', async () => {
  const flags = ['--agent', 'echo', '--every', '1h', '--task', 'fail', '--to', 'slack:C1'];
  expect((await cli('automations', 'create', 'till', ...flags)).stderr).toMatch(/Created, disabled/);
  await runNow('till', 'failed');
  await postIn('C1', 'The automation `till` failed. The till is jammed.');
  expect((await cli('automations', 'show', 'till')).stdout).toMatch(/every 1h.*failed +run_.*jammed/s);

  await create('astray', { to: [{ slack: '#nowhere' }] });
  expect((await runNow('astray', 'failed')).reason).toMatch(/no room #nowhere/);
  await postIn('D1', '`astray` could not post');
});

test('the API refuses a bad schedule with the fix, pages by cursor, and shows nobody what is not theirs', async () => {
  const bad = await create('bad', { timezone: 'Berlin', to: ['owner'] });
  expect([bad.status, bad.body.detail]).toEqual([400, expect.stringContaining('"Europe/Berlin"')]);
  await create('paged', { to: [{ slack: 'C1' }] });
  expect((await create('paged', { to: ['owner'] })).status).toBe(409);
  const runs = [await runNow('paged'), await runNow('paged')];
  const walk = async (path) => {
    const items = [];
    for (let cursor = ''; cursor !== null; ) {
      const { body } = await api('GET', `${path}?limit=1${cursor && `&cursor=${cursor}`}`);
      items.push(...body.items);
      cursor = body.next_cursor;
    }
    return items;
  };
  expect(await walk('/automations/paged/fires')).toEqual(runs.reverse());
  const ids = (items) => items.map(({ id }) => id);
  expect(ids(await walk('/automations'))).toEqual(ids((await api('GET', '/automations')).body.items));

  const as = { as: BOB };
  expect((await api('GET', '/automations', undefined, as)).body.items).toEqual([]);
  const attempts = [
    create('bobs', { to: ['owner'] }, as),
    enable('paged', as),
    api('POST', '/automations/paged/fires', undefined, as),
  ];
  expect((await Promise.all(attempts)).map(({ status }) => status)).toEqual([404, 404, 404]);
  expect((await api('DELETE', '/automations/paged')).status).toBe(204);
  await create('paged', { to: ['owner'] });
  expect(await firesOf('paged')).toEqual([]);
});

test("an agent gets its type's automations, and an application cannot enable one or name a room", async () => {
  const as = { as: ['--app', 'mall', '--types', 'shop'] };
  await api('PUT', '/agents/kiosk', { type: 'shop', owner: ANN }, as);
  const room = await waitFor(async () => (await api('GET', '/agents/kiosk')).body.rooms[0].id);
  await postIn(room, 'Hello');
  await runNow('kiosk.stock', 'completed', as);
  await postIn(room, 'Count. | headless');
  expect((await create('wares', { agent: 'kiosk', to: [{ slack: 'C1' }] }, as)).status).toBe(403);
  expect((await create('wares', { agent: 'kiosk', to: ['room'] }, as)).status).toBe(201);
  expect((await enable('wares', as)).status).toBe(403);
  expect((await enable('wares')).body.enabled).toBe(true);
  const edited = await api(
    'PUT',
    '/automations/wares',
    { agent: 'kiosk', cron: YEARLY, task: 'Other.', to: ['room'] },
    as,
  );
  expect(edited.body.enabled).toBe(false);
});

test('one that is asked for in a chat starts disabled, runs a playbook, and posts only where its author can', async () => {
  shared.current.slack.addChannel({ id: 'GBOARD', name: 'board', kind: 'group', members: ['UANN'] });
  const [, made] = await ask([
    call('save_playbook', { name: 'weekly', steps: 'Count the bicycles.' }),
    call('create_automation', { id: 'weekly', cron: YEARLY, playbook: 'Weekly', to: ['here', '#board'] }),
  ]);
  expect(JSON.parse(made)).toMatchObject({
    enabled: false,
    author: BOB,
    next: expect.stringContaining('enable weekly'),
  });
  expect((await enable('weekly', { as: BOB })).body.enabled).toBe(true);

  model.script = () => 'Twelve bicycles.';
  await runNow('weekly', 'failed');
  await Promise.all([postIn('C1', 'Twelve bicycles.'), postIn(await dmOf('UBOB'), `no room #board that ${BOB} is in`)]);
  expect(textsIn('GBOARD')).toEqual([]);
  expect(model.requests[0].text).toContain('Count the bicycles.');
  expect(model.requests[0].tools.filter((name) => /automation|watch/.test(name))).toEqual([]);
});

test('private memory reaches only an automation that answers that person alone, which the desk does not see', async () => {
  const inDm = { channel: 'D1', user: 'UANN' };
  await ask(
    [
      call('remember', { fact: 'Ann is job hunting.' }),
      call('create_automation', { id: 'diary', cron: YEARLY, task: 'Nudge me.' }),
      call('create_automation', { id: 'notice', cron: YEARLY, task: 'Greet all.', to: ['here', '#general'] }),
    ],
    inDm,
  );
  model.script = ({ system }) => `Knows: ${system.includes('job hunting')}`;
  for (const id of ['diary', 'notice']) await runNow(id);
  await Promise.all([postIn('D1', 'Knows: true'), postIn('C1', 'Knows: false')]);

  const room = await waitFor(async () => (await api('GET', '/agents/atlas')).body.rooms[0].id);
  const calls = [call('list_automations'), ...['diary', 'books'].map((id) => call('run_automation', { id }))];
  const rounds = inRounds(...calls);
  model.script = (request) => (request.text.includes('Close the books') ? 'Books closed.' : rounds(request));
  const [answer] = await shared.current.replies(await shared.current.say('run them', { channel: room }), 1, room);
  expect(answer).toMatch(/"id":"books".*"id":"notice".*no automation "diary".*Started/s);
  expect(answer).not.toMatch(/"id":"diary"|Greet all|"id":"report"/);
  await postIn(room, 'Books closed.');
});

test('a watch says so when it expires, and can be listed and cancelled by its own person alone', async () => {
  const onedoor = shared.current;
  const [set] = await ask([call('set_watch', { condition: 'It snows.', every: '1h' })], {
    channel: 'D1',
    user: 'UANN',
  });
  const { id } = JSON.parse(set);
  expect(await ask([call('list_watches'), call('cancel_watch', { id })])).toMatchObject({
    0: '[]',
    1: expect.stringContaining('no watch'),
  });
  expect((await api('DELETE', `/watches/${id}`, undefined, { as: BOB })).status).toBe(404);
  expect((await cli('watches', 'list')).stdout).toContain('It snows.');
  expect((await api('DELETE', `/watches/${id}`)).body.status).toBe('cancelled');

  const rounds = inRounds(call('set_watch', { condition: 'It rains.', every: '200ms', expiresIn: '1s' }), 'Watching.');
  model.script = (request) => (request.text.includes('NOT_YET') ? 'NOT_YET' : rounds(request));
  const replies = await onedoor.replies(await onedoor.mention('atlas tell me when it rains'), 2);
  expect(replies.toSorted()).toEqual([expect.stringMatching(/stopped watching.*It rains.*expired/s), 'Watching.']);
  expect((await api('GET', '/watches')).body.items).toEqual([]);
});

test('an automation stops once its author may no longer use the agent', async () => {
  const onedoor = shared.current;
  await ask([call('create_automation', { id: 'lapsed', cron: YEARLY, task: 'Spend.' })]);
  await enable('lapsed', { as: BOB });
  await onedoor.configure(configWith({ access: [ANN] }));
  await cli('apply');
  expect(await runNow('lapsed', 'failed', { as: BOB })).toMatchObject({
    run_id: null,
    reason: expect.stringContaining('may not use'),
  });
  await postIn('D1', '`lapsed` failed, and is now disabled');
  expect(model.requests).toEqual([]);
});

test('an edit of one from the file outlives apply, and goes when its author is erased', async () => {
  const books = async () => (await api('GET', '/automations/books')).body;
  await api('PUT', '/automations/books', { agent: 'atlas', cron: YEARLY, task: 'Cook them.', to: ['owner'] });
  await enable('books');
  expect((await cli('apply')).stderr).toMatch(/books differs from the file: it was edited/);
  expect(await books()).toMatchObject({ task: 'Cook them.', author: ANN, differs_from_file: true });
  expect((await cli('erase', '--person', ANN)).code).toBe(0);
  expect(await books()).toMatchObject({ task: 'Close the books.', author: 'operator', enabled: true });
});
