import { call, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { shareModel } from './support/coworkers.ts';
import { ANN, BOB, shareOnedoor } from './support/onedoor.ts';
import { buttonsOf, click, directMessagesTo } from './support/slack-controls.ts';
import { postWebhook } from './support/webhooks.ts';

const SECRET = 'a-secret-for-the-webhook';
const WORKER = `export default async ({ text, history, signal }) => {
  if (text.includes('hang')) await new Promise((resolve) => signal.addEventListener('abort', resolve));
  if (text.includes('break')) throw new Error('It broke');
  return 'Draft ' + history.length / 2 + ' for ' + text;
};`;

const model = await shareModel();
const TEXT = '{{ ["trigger"].output.text }}';
const work = (more) => ({ id: 'work', agent: { agent: 'worker', message: TEXT, ...more } });
const reply = (text) => ({ post: { to: 'origin', text } });
const on = (keyword, ...steps) => ({ owner: ANN, trigger: { message: { keywords: keyword } }, steps });
const configWith = (suffix, more = {}) => ({
  agents: {
    worker: { owner: ANN, module: './worker.mjs', default: true },
    maker: { owner: ANN, model: model.settings() },
  },
  workflows: {
    guarded: on(
      'guarded',
      work(),
      { id: 'check', approval: { approvers: BOB, text: '{{ ["work"].output.response }}' } },
      reply(`{{ ["check"].output.text }}${suffix}`),
    ),
    sorted: on(
      'sorted',
      work({ continueOnError: true, maxRetries: 1 }),
      {
        id: 'sort',
        route: [
          { if: '["work"].output.status == "failed"', steps: [reply('Failed: {{ ["work"].output.error }}')] },
          { steps: [reply('Fine')] },
        ],
      },
      reply('Joined'),
    ),
    report: {
      owner: ANN,
      trigger: { webhook: { secret: SECRET } },
      steps: [
        { id: 'make', agent: { agent: 'maker', message: 'Report', conversationKey: '{{ trigger.output.body.key }}' } },
        {
          post: {
            to: { slack: '{{ trigger.output.body.room }}' },
            text: '{{ trigger.output.body.title }} {{ ["make"].output.artifacts[0].url }}',
          },
        },
      ],
    },
    ...more,
  },
});
const shared = shareOnedoor({
  files: { 'worker.mjs': WORKER },
  secrets: [SECRET, model.apiKey],
  config: configWith(''),
});

const latest = async (workflow) =>
  (await shared.current.api('GET', `/executions?workflow=${workflow}&limit=1`)).body.items[0];
const latestWhen = (workflow, status) =>
  waitFor(async () => ((found) => found?.status === status && found)(await latest(workflow)));
const cardFor = (draft) =>
  waitFor(() => directMessagesTo(shared.current, 'UBOB').find((card) => JSON.stringify(card).includes(draft)));

async function hook(id, value, signing) {
  const request = { id, text: JSON.stringify(value), secret: SECRET, ...signing };
  const { status, body } = await postWebhook(shared.current, 'report', request);
  return { status, ...(status === 202 && body) };
}

test('a follow-up cannot skip the approval, even by naming an agent, and an approver may edit or deny', async () => {
  const onedoor = shared.current;
  const threadTs = await onedoor.mention('guarded one');
  await onedoor.mention('worker just tell me', { threadTs });
  const [first, second] = [await cardFor('Draft 0 for guarded one'), await cardFor('Draft 1 for worker just tell me')];
  expect(await onedoor.replies(threadTs, 0)).toEqual([]);

  const edit = `edit ${buttonsOf(first)[0].value}`;
  await onedoor.say(`${edit} Not an approver`, { channel: 'D1' });
  expect(await onedoor.replies(undefined, 1, 'D1')).toEqual(['No reply with that id waits for your approval.']);
  await click(onedoor, second, 'UBOB', 'deny');
  await latestWhen('guarded', 'denied');
  await onedoor.say(`${edit} In *my* words`, { channel: first.channel, user: 'UBOB' });
  expect(await onedoor.replies(threadTs)).toEqual(['In *my* words']);
});

test('a route takes one branch and then joins, and the execution shows its path and values', async () => {
  const { say, replies, api, rows } = shared.current;
  expect(await replies(await say('sorted well'), 2)).toEqual(['Fine', 'Joined']);
  expect(await replies(await say('sorted break'), 2)).toEqual(['Failed: It broke', 'Joined']);
  const { execution_id: id, path, trigger } = await latest('sorted');
  expect(trigger).toMatchObject({ channel: 'C1', sender: ANN, text: 'sorted break' });
  expect(path).toMatchObject([
    { input: { message: 'sorted break' } },
    { output: { branch: 1 } },
    { step: 'step-2-1-1' },
    { step: 'step-3' },
  ]);
  expect((await rows('runs')).find(({ runId }) => runId === path[0].run_id)).toMatchObject({ retries: 1, person: ANN });

  const { graph } = (await api('GET', `/executions/${id}`)).body;
  expect(graph.edges.filter(({ from }) => from === 'sort').map(({ to }) => to)).toEqual(['step-2-1-1', 'step-2-2-1']);
  const earlier = (await api('GET', `/executions?workflow=sorted&cursor=${id}`)).body;
  expect(earlier).toMatchObject({ items: [{ trigger: { text: 'sorted well' } }], next_cursor: null });
  expect((await api('GET', '/workflows?limit=2')).body).toMatchObject({
    items: [{ id: 'guarded' }, { id: 'report' }],
    next_cursor: 'report',
  });
  expect((await api('GET', `/executions/${id}`, undefined, { as: BOB })).status).toBe(404);
  expect((await api('GET', '/workflows', undefined, { as: BOB })).body.items).toEqual([]);
});

test('a failed step ends the execution, and only the owner hears the cause', async () => {
  const onedoor = shared.current;
  expect(await onedoor.replies(await onedoor.mention('guarded break'))).toEqual([expect.not.stringContaining('broke')]);
  await waitFor(() =>
    directMessagesTo(onedoor, 'UANN').some(({ text }) => text.includes('Step work failed. It broke')),
  );
  expect((await latest('guarded')).status).toBe('failed');
});

test("stop cancels a thread's runs and withdraws its approvals, and reset starts a new session", async () => {
  const { say, replies, rows } = shared.current;
  const threadTs = await say('guarded two');
  const approvalId = buttonsOf(await cardFor('for guarded two'))[0].value;
  for (const text of ['hang', 'status', 'stop', 'reset']) await say(text, { threadTs });
  expect(await replies(threadTs, 3)).toEqual([
    expect.stringMatching(/an approval.*an agent/s),
    'Stopped.',
    'Starting afresh.',
  ]);
  await waitFor(async () => (await rows('runs')).find(({ asked }) => asked.text === 'hang')?.status === 'cancelled');
  await waitFor(
    async () => (await rows('approvals')).find((one) => one.approvalId === approvalId).status === 'withdrawn',
  );
  await say('again', { threadTs });
  await cardFor('Draft 0 for again');
});

test('a signed webhook runs once for each id, its values stay text, and the same key gives the same session', async () => {
  const { replies, api } = shared.current;
  model.script = ({ text, ...request }) =>
    request.messages.length > 1
      ? 'Again.'
      : inRounds(call('create_artifact', { name: 'r.csv', content: 'a,b' }), 'Made.')(request);
  const body = { key: 'k', room: 'C1', title: '{{ 6 | times: 7 }} [x](y)' };
  expect([await hook('a', body, { secret: 'wrong' }), await hook('a', body, { ageSeconds: 400 })]).toEqual([
    { status: 401 },
    { status: 401 },
  ]);
  const started = await hook('a', body);
  expect([await hook('a', body), await hook('a', {})]).toEqual([started, { status: 409 }]);

  const [posted] = await replies(undefined);
  const { output } = (await api('GET', `/executions/${started.execution_id}`)).body.path[0];
  expect(posted).toBe(`{{ 6 \\| times: 7 }} \\[x\\](y) ${output.artifacts[0].url}`);
  expect(await (await fetch(output.artifacts[0].url)).text()).toBe('a,b');
  expect(output).toMatchObject({
    status: 'completed',
    error: null,
    tool_calls: [{ name: 'create_artifact', status: 'done' }],
  });

  await hook('b', { ...body, room: 'mailto:bob@example.com' });
  const { path, error } = await latestWhen('report', 'failed');
  expect([path[0].output.session_id, error]).toEqual([output.session_id, expect.stringContaining("a room's id")]);
});

test('a dry run shows what a message would do, and does none of it', async () => {
  const { api, cli, rows } = shared.current;
  const before = await rows('executions');
  const rehearse = async (id, text) => (await api('POST', `/workflows/${id}/dry-run`, { text })).body;
  expect(await rehearse('sorted', 'hello')).toMatchObject({ status: 'not-triggered', path: [] });
  expect((await rehearse('sorted', 'sorted and guarded')).reason).toContain('guarded comes first');
  const { stdout } = await cli(['workflows', 'dry-run', 'guarded', 'guarded', '--response', 'work=All well']);
  expect(stdout).toMatch(/status: completed.*kind: post\s+input:\s+text: All well/s);
  expect((await cli(['executions', 'list', '--workflow', 'sorted'])).stdout).toContain(
    'work > sort > step-2-2-1 > step-3',
  );
  expect((await rows('executions')).length).toBe(before.length);
});

test('an execution finishes on the definition that it began with, and a schedule is skipped while its last one waits', async () => {
  const onedoor = shared.current;
  const threadTs = await onedoor.say('guarded three');
  const approvalId = buttonsOf(await cardFor('for guarded three'))[0].value;
  const steps = [{ approval: { text: 'Tick at {{ trigger.output.scheduled_at }}' } }];
  await onedoor.configure(
    configWith(' (new)', { ticker: { owner: ANN, trigger: { schedule: { cron: '* * * * * *' } }, steps } }),
  );
  await latestWhen('ticker', 'skipped');
  expect(directMessagesTo(onedoor, 'UANN').filter((card) => /Tick at 2.*000Z/.test(JSON.stringify(card)))).toHaveLength(
    1,
  );
  await onedoor.api(
    'POST',
    `/approvals/${approvalId}/decision`,
    { decision: 'approve', answer: 'Edited' },
    { as: BOB },
  );
  expect(await onedoor.replies(threadTs)).toEqual(['Edited']);

  await onedoor.configure(configWith(' (new)'));
  await waitFor(async () => (await onedoor.api('GET', '/workflows/ticker')).body.state === 'removed');
});
