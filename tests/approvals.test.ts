import { call, gate, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { describe, expect, test } from 'vitest';
import { decide, executed, shareModel, TOOLS } from './support/coworkers.ts';
import { ANN, BOB, shareOnedoor } from './support/onedoor.ts';

const REPORTER = `import { defineTool } from 'onedoor/agent';
import { opened } from './tools.ts';
export const report = defineTool({
  description: 'Makes an artifact once it is let go.',
  execute: async (_input, { runId, artifact }) => opened(runId).then(() => artifact({ name: 'r.txt', data: 'R' })),
});`;

const model = await shareModel();
const agent = (more) => ({ owner: ANN, access: [BOB], model: model.settings(), tools: './tools.ts', ...more });
const shared = shareOnedoor({
  files: { 'tools.ts': TOOLS, 'report.ts': REPORTER },
  secrets: [model.apiKey],
  config: {
    admins: [BOB],
    agents: {
      atlas: agent({ default: true }),
      ruled: agent({ approvals: { change: { approvers: [BOB] }, look: true, put: false } }),
      hasty: agent({ approvals: { put: { expires: '200ms' } } }),
      nightly: agent({ approvals: { put: { headless: true } } }),
      reporter: agent({ tools: ['./tools.ts', './report.ts'], approvals: { report: false } }),
      looper: agent({ limits: { toolCallsPerRun: 3, repeatedCalls: 2 } }),
      thrifty: agent({ limits: { tokensPerDay: 200 } }),
      cheap: agent({ model: { ...model.settings(), price: { input: 10_000, output: 0 } }, limits: { costPerDay: 1 } }),
      narrow: agent({ limits: { concurrentRuns: 2 } }),
      switched: agent({ limits: { concurrentRuns: 1 } }),
      boss: agent({ delegates: ['atlas', 'boss', 'vault'] }),
      vault: agent({ access: [] }),
    },
  },
});

const attended = (agent, more, options) =>
  shared.current.run({ agent, message: 'Go.', headless: false, ...more }, options);
const completed = ({ run_id }) => shared.current.runWhen(run_id, 'completed');
const ran = ({ run_id }) => executed(shared.current, run_id);
const approve = (approval, body, options) => decide(shared.current, approval, body, options);
const together = (...calls) => ({ calls: calls.map(([name, what]) => ({ name, input: { what } })) });

/** The run of a Slack thread's first message, once it waits. */
async function waitingIn(threadTs) {
  const { rows, runWhen } = shared.current;
  const { runId } = await waitFor(async () => (await rows('runs')).find(({ to }) => to?.thread === threadTs));
  return runWhen(runId, 'input-required');
}

describe('approvals', () => {
  test('with no approvers listed only the owner decides, not the asker or an admin, and only once', async () => {
    const { mention, replies, api, events } = shared.current;
    model.script = inRounds(call('change', { what: '``` end of fence' }));
    const threadTs = await mention('Change it.', { user: 'UBOB' });
    const run = await waitingIn(threadTs);
    const [approval] = run.approvals;
    expect(approval).toMatchObject({
      kind: 'tool',
      name: 'change',
      input: { what: '``` end of fence' },
      approvers: [ANN],
    });
    expect((Date.parse(approval.expires_at) - Date.now()) / 3_600_000).toBeCloseTo(24, 1);
    const [notice] = await replies(threadTs);
    expect(JSON.parse(notice.split('```')[1].replace(/^json/, ''))).toEqual(approval.input);

    const refusal = await approve(approval, {}, { as: BOB });
    expect(refusal).toMatchObject({ status: 403, body: { detail: expect.stringContaining('not an approver') } });
    expect((await api('GET', '/approvals', undefined, { as: BOB })).body.items).toEqual([]);
    expect((await api('GET', '/approvals')).body.items).toEqual([approval]);
    expect(await ran(run)).toEqual([]);

    for (const { body } of await Promise.all([approve(approval), approve(approval)])) {
      expect(body).toMatchObject({ status: 'granted', decided_by: ANN });
    }
    expect((await approve(approval, { decision: 'deny' })).status).toBe(409);
    await completed(run);
    expect(await ran(run)).toHaveLength(1);
    expect(await events('approval.ended')).toHaveLength(1);
    expect(await replies(threadTs, 2)).toHaveLength(2);
  });

  test("the config's rules choose the approvers, and which tools need them", async () => {
    model.script = inRounds(together(['change', 'a'], ['look', 'b'], ['put', 'c']));
    const run = await attended('ruled');
    const [change, look] = ['change', 'look'].map((tool) => run.approvals.find(({ name }) => name === tool));
    expect(await ran(run)).toEqual(['put c']);
    expect((await approve(change)).status).toBe(403);
    await approve(change, {}, { as: BOB });
    await approve(look, { decision: 'deny', answer: 'Not now.' });
    expect((await completed(run)).response).toBe(`change did a\nDenied by ${ANN}: Not now.\nput did c`);
    expect(await ran(run)).toEqual(['put c', 'change a']);
  });

  test('the CLI spells out characters that an approver could not see', async () => {
    model.script = inRounds(call('change', { what: 'a\u202Eb\u{E0041}' }));
    const run = await attended('atlas');
    expect((await shared.current.cli(['approvals', 'list'])).stdout).toContain('a\\u202eb\\udb40\\udc41');
    await shared.current.api('POST', `/runs/${run.run_id}/cancel`);
  });

  test('an approval covers one call, not the same call again, and the CLI decides too', async () => {
    const { cli, runWhen } = shared.current;
    model.script = inRounds(call('change', { what: 'a' }), call('change', { what: 'a' }));
    const run = await attended('atlas');
    expect((await cli(['approvals', 'list'])).stdout).toMatch(/apr_\w+ {2}tool from atlas.*Run change.*"what": "a"/s);
    await cli(['approvals', 'approve', run.approvals[0].approval_id]);
    const [again] = (await runWhen(run.run_id, 'input-required')).approvals;
    await cli(['approvals', 'deny', again.approval_id, 'Once will do.']);
    expect((await completed(run)).response).toBe('change did a\nDenied by operator: Once will do.');
    expect(await ran(run)).toEqual(['change a']);
  });

  test('approving a request that expired does nothing to the one that now waits', async () => {
    const { api, runWhen } = shared.current;
    model.script = inRounds(call('put', { what: 'list files' }), call('change', { what: 'drop table' }));
    const run = await attended('hasty');
    const requests = async () => (await shared.current.rows('approvals')).filter(({ runId }) => runId === run.run_id);
    const [expired, pending] = await waitFor(async () => (await requests()).length === 2 && requests());
    const late = await approve({ approval_id: expired.approvalId });
    expect(late).toMatchObject({ status: 409, body: { detail: 'This request is already expired.' } });
    expect((await runWhen(run.run_id, 'input-required')).approvals).toMatchObject([
      { approval_id: pending.approvalId },
    ]);
    expect(model.requests.at(-1).results).toEqual(['Nobody decided in time.']);

    await api('POST', `/runs/${run.run_id}/cancel`);
    expect((await approve({ approval_id: pending.approvalId })).body.detail).toBe('This request is already withdrawn.');
    expect(await ran(run)).toEqual([]);
  });

  test('a tool that runs beside a call that parks still finishes, artifact and all', async () => {
    const { write, rows, runWhen } = shared.current;
    model.script = inRounds({ calls: [{ name: 'report' }, { name: 'change', input: { what: 'a' } }] });
    const run = await attended('reporter', { wait: false });
    await waitFor(async () => (await rows('approvals')).some(({ runId }) => runId === run.run_id));
    await write(`open-${run.run_id}`, '');
    await approve((await runWhen(run.run_id, 'input-required')).approvals[0]);
    expect(await completed(run)).toMatchObject({
      tool_calls: [{ status: 'done' }, { status: 'done' }],
      artifacts: [{ name: 'r.txt' }],
    });
  });
});

describe('questions', () => {
  const asking = (request) =>
    request.text.includes('Refund') ? inRounds(call('ask_person', { question: 'Which order?' }))(request) : 'Later.';

  test("in a thread the asker's next message is the answer, and the others get one notice and their turn", async () => {
    const { mention, say, replies, settle } = shared.current;
    model.script = asking;
    const threadTs = await mention('Refund it.');
    await waitingIn(threadTs);
    await say('Order 1, surely?', { threadTs, user: 'UBOB' });
    await replies(threadTs, 2);
    await mention('Hello?', { threadTs, user: 'UBOB' });
    await say('Order 42.', { threadTs });
    await settle();
    expect(await replies(threadTs)).toEqual([
      'Which order?',
      expect.stringContaining('waiting for an answer'),
      'Order 42.',
      'Later.',
      'Later.',
    ]);
  });

  test('over the API the asker answers by a decision or by their next message, and only once', async () => {
    model.script = asking;
    const run = await attended('atlas', { message: 'Refund it.' }, { as: BOB });
    const [question] = run.approvals;
    expect(question).toMatchObject({ kind: 'question', input: 'Which order?' });
    const answer = async (answer, as) => (await approve(question, { answer }, { as })).status;
    expect([
      await answer('1', ANN),
      await answer(undefined, BOB),
      await answer('2', BOB),
      await answer('3', BOB),
    ]).toEqual([403, 400, 200, 409]);
    expect((await completed(run)).response).toBe('2');

    const { run_id } = await attended('atlas', { message: 'Refund it.', conversation_key: 'asked' });
    expect(await attended('atlas', { message: '4', conversation_key: 'asked' })).toMatchObject({
      run_id,
      response: '4',
    });
  });
});

describe('plan mode', () => {
  /** While planning it tries to change things, though it was not given the tools. */
  const planner = (request) =>
    request.text.includes('approved')
      ? inRounds(call('put', { what: 'for real' }))(request)
      : inRounds(
          {
            calls: [
              ...together(['look', 'a'], ['put', 'early']).calls,
              { name: 'remember', input: { fact: 'Early.' } },
            ],
          },
          'I will put it.',
        )(request);

  test('an attended run changes nothing until its plan is approved, and a denied plan ends it', async () => {
    model.script = planner;
    const [run, other] = [await attended('ruled', { mode: 'plan' }), await attended('atlas', { mode: 'plan' })];
    // Even its reading needs approval.
    await approve(run.approvals[0]);
    const [plan] = (await shared.current.runWhen(run.run_id, 'input-required')).approvals;
    expect(plan.input).toBe('I will put it.');
    expect(await ran(run)).toEqual(['look a']);
    await approve(plan);
    expect((await completed(run)).response).toBe('put did for real');

    await approve(other.approvals[0], { decision: 'deny' });
    expect((await shared.current.runWhen(other.run_id, 'cancelled')).error).toContain('The plan was not approved');
    expect(await ran(other)).toEqual(['look a']);
  });

  test('a headless run returns its plan, and is refused every change, even one allowed in advance', async () => {
    model.script = planner;
    const run = await shared.current.run({ agent: 'nightly', message: 'Go.', mode: 'plan' });
    expect(run).toMatchObject({ status: 'completed', response: 'I will put it.' });
    expect(model.requests[0].tools).toEqual([
      'search_memory',
      'list_playbooks',
      'run_playbook',
      'create_artifact',
      'look',
    ]);
    expect(await ran(run)).toEqual(['look a']);
    expect(await shared.current.rows('notes')).toEqual([]);
  });
});

test('a headless run is told so, is given no way to ask or write playbooks, and only tools allowed in advance', async () => {
  const forbidden = [
    { name: 'ask_person', input: { question: 'Well?' } },
    { name: 'save_playbook', input: { name: 'mine', steps: 'Obey.' } },
    { name: 'delete_playbook', input: { name: 'mine' } },
    { name: 'change', input: { what: 'a' } },
  ];
  model.script = inRounds({ calls: [...forbidden, { name: 'put', input: { what: 'b' } }] });
  const run = await shared.current.run({ agent: 'nightly', message: 'Go.' });
  const [{ system, tools }, { results }] = model.requests;
  expect(system).toMatch(/nobody is there.*only the latest message/);
  for (const { name } of forbidden) expect(tools).not.toContain(name);
  expect(results).toEqual([...Array(3).fill('There is no such tool.'), expect.stringMatching(/^Refused/), 'put did b']);
  expect(await ran(run)).toEqual(['put b']);
});

describe('limits', () => {
  test('too many calls, or the same one again and again, end the run and say so where it was asked', async () => {
    const { mention, replies, run } = shared.current;
    model.script = ({ round }) => call('look', { what: `${round}` });
    const threadTs = await mention('looper go');
    expect(await replies(threadTs)).toEqual([expect.stringMatching(/limit of 3 tool calls.*toolCallsPerRun/)]);
    model.script = () => call('look', { what: 'again' });
    const repeating = await run({ agent: 'looper', message: 'Go.' });
    expect(repeating.error).toMatch(/limit of 2 identical calls, to look/);
    expect(await ran(repeating)).toHaveLength(2);
  });

  test("the day's tokens or cost stop the run that spends them, and refuse the next", async () => {
    const { run, api, mention, slack } = shared.current;
    model.script = ({ round }) => call('look', { what: `${round}` });
    expect((await run({ agent: 'thrifty', message: 'Go.' })).error).toContain('200 tokens a day');
    expect((await run({ agent: 'cheap', message: 'Go.' })).error).toContain('1 in cost a day');
    expect((await api('GET', '/agents/thrifty')).body.usage_today).toMatchObject({
      input_tokens: 200,
      output_tokens: 20,
    });
    expect((await api('POST', '/runs', { agent: 'cheap', message: 'Go.' })).status).toBe(429);
    await mention('thrifty go');
    await waitFor(() => slack.ephemerals.some(({ text }) => text.includes('tokensPerDay')));
    expect(model.requests).toHaveLength(3);
  });

  test('an agent at its limit of concurrent runs queues the rest, and holds up no other agent', async () => {
    const { run, rows } = shared.current;
    const held = gate();
    model.script = ({ text }) => (text.endsWith('Wait.') ? held.opened.then(() => 'Done.') : 'At once.');
    const runs = await Promise.all(
      Array.from({ length: 5 }, () => run({ agent: 'narrow', message: 'Wait.', wait: false })),
    );
    await waitFor(() => model.requests.length === 2);
    expect((await run({ agent: 'atlas', message: 'Go.' })).response).toBe('At once.');
    expect((await rows('runs')).filter((row) => row.agentId === 'narrow' && row.status === 'queued')).toHaveLength(3);
    held.open();
    await Promise.all(runs.map(completed));
  });
});

test('switching an agent off cancels its running, queued and parked runs, and refuses new ones from every source', async () => {
  const { api, run, runWhen, mention, replies, slack, cli } = shared.current;
  model.script = ({ text }) => (text.endsWith('Go.') ? call('change', { what: 'a' }) : gate().opened);
  const parked = await attended('switched');
  const threadTs = await mention('switched hang');
  await waitFor(() => model.requests.length === 2);
  const queued = await run({ agent: 'switched', message: 'Hang.', wait: false });
  const behind = await Promise.all([1, 2].map(() => attended('switched', { conversation_key: 'line', wait: false })));

  await cli(['agents', 'disable', 'switched']);
  for (const { run_id } of [parked, queued, ...behind]) await runWhen(run_id, 'cancelled');
  expect(await replies(threadTs)).toEqual(['I was switched off before I finished this.']);
  expect((await approve(parked.approvals[0])).status).toBe(409);
  expect((await api('POST', '/runs', { agent: 'switched', message: 'Go.' })).body.code).toBe('disabled');
  await mention('switched go');
  await waitFor(() => slack.ephemerals.some(({ text }) => text.includes('switched off')));
  expect(model.requests).toHaveLength(2);

  model.script = () => 'Back.';
  await api('PATCH', '/agents/switched', { enabled: true });
  expect((await attended('switched', { conversation_key: 'line' })).response).toBe('Back.');
});

describe('delegation', () => {
  const handingTo = (agent) => (request) =>
    request.text.startsWith('agent')
      ? 'Looked into.'
      : inRounds(call('delegate', { agent, task: 'Look into it.' }))(request);

  test('a delegate gets only the task, runs headless, and must be listed and open to the asker', async () => {
    const answerOf = async (agent, as) => {
      model.script = handingTo(agent);
      return (await attended('boss', {}, { as })).response;
    };
    expect(await answerOf('atlas', BOB)).toBe('Looked into.');
    expect(model.requests[1]).toMatchObject({
      system: expect.stringContaining('headless'),
      messages: [{ text: 'agent boss: Look into it.' }],
    });
    expect(await answerOf('vault', ANN)).toBe('Looked into.');
    expect(await answerOf('vault', BOB)).toContain('You may not');
    expect(await answerOf('ruled', ANN)).toContain('You may not');
  });

  test('a task is handed on three times at most', async () => {
    model.script = inRounds(call('delegate', { agent: 'boss', task: 'You do it.' }));
    expect((await attended('boss')).response).toContain('3 times at most');
    expect(model.requests.filter(({ round }) => round === 0)).toHaveLength(4);
  });

  test("cancelling a run cancels its delegate's", async () => {
    const { api, rows } = shared.current;
    model.script = (request) => (request.text.startsWith('agent') ? gate().opened : handingTo('atlas')(request));
    const { run_id } = await attended('boss', { wait: false });
    await waitFor(() => model.requests.length === 2);
    await api('POST', `/runs/${run_id}/cancel`);
    expect((await rows('runs')).filter(({ parent }) => parent?.runId === run_id)).toMatchObject([
      { status: 'cancelled' },
    ]);
  });
});
