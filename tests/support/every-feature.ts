import { createHmac } from 'node:crypto';
import { call } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect } from 'vitest';
import { decide, TOOLS } from './coworkers.ts';
import { SPACE } from './gchat.ts';
import { ANN, BOB } from './onedoor.ts';
import { slash } from './slack-controls.ts';

// One system that uses every feature. Add to it with each new one: the tests of replay, backup and erasure, and the
// stored-format fixture, all stand on it.

/** Every text that one of them writes, or that is made from it, holds their `word`. */
export const AS_ANN = { email: ANN, user: 'UANN', word: 'aubergine' };
export const AS_BOB = { email: BOB, user: 'UBOB', word: 'blueberry' };

const WEBHOOK_SECRET = 'a-secret-for-the-webhook';
/** With the next turn, this is more than the agent "brief" keeps without a summary. */
const PADDING = '.'.repeat(3500);
const WORKER = `export default async ({ text, attachments, step, ask, artifact }) => {
  await step('think', () => 'Thinking of ' + text);
  if (text.includes('break')) throw new Error('Cannot do ' + text);
  if (text.includes('question')) return 'You answered ' + (await ask('Really ' + text + '?'));
  if (text.includes('file')) await artifact({ name: text + '.txt', data: 'A report on ' + text });
  if (text.includes('long')) return (text + '"'.repeat(100)).repeat(7000);
  return 'You said: ' + text + attachments.map(({ bytes }) => ' with ' + Buffer.from(bytes));
};`;

/** The options for `startOnedoor`, given what `shareOutside` gave. */
export function everyFeature({ model, gchat, mail, drivers, secrets }) {
  const keep = { id: 'work', agent: { agent: 'worker', message: '{{ ["trigger"].output.text }}' } };
  const check = { id: 'check', approval: { approvers: ANN, text: '{{ ["work"].output.response }}' } };
  const digest = { agent: 'worker', cron: '0 0 1 1 *', task: 'Sum up the year', to: [{ slack: '#general' }] };
  const shared = { owner: ANN, access: [BOB] };
  const desk = { model: model.settings(), operators: [BOB] };
  return gchat.into({
    secrets: [...secrets, WEBHOOK_SECRET],
    files: { 'worker.mjs': WORKER, 'tools.ts': TOOLS },
    env: {
      SMTP_URL: mail.url,
      CONNECTOR_EMAIL_NOTIFY: 'failed',
      CONNECTOR_EMAIL_FROM: 'onedoor@example.com',
      CONNECTOR_EMAIL_TO: ANN,
    },
    config: {
      admins: [ANN],
      agents: {
        worker: { ...shared, module: './worker.mjs', default: true, channel: {}, desk },
        atlas: { ...shared, ...drivers.mcp, tools: './tools.ts', delegates: 'worker', reads: '#general' },
        brief: { ...shared, model: { ...model.settings(), contextTokens: 2000 } },
        a2a: { ...shared, ...drivers.a2a },
        agui: { ...shared, ...drivers.agui },
      },
      types: { shop: { module: './echo.mjs' } },
      automations: { digest },
      workflows: {
        guarded: {
          owner: ANN,
          trigger: { message: { keywords: 'guarded' } },
          steps: [keep, check, { post: { to: 'origin', text: '{{ ["check"].output.text }}' } }],
        },
        hooked: {
          owner: ANN,
          trigger: { webhook: { secret: WEBHOOK_SECRET } },
          steps: [{ post: { to: { slack: '#general' }, text: '{{ trigger.output.body.title }}' } }],
        },
      },
    },
  });
}

/** Uses all of it, and gives the ids of some of each person's work. One person's answer is too large for a message. */
export async function useEveryFeature(onedoor, outside, { large }) {
  outside.gchat.reach(onedoor);
  await outside.gchat.subscribed();
  await useSharedFeatures(onedoor);
  const made = [];
  for (const person of [AS_BOB, AS_ANN]) {
    const [thread, attached] = await Promise.all([
      useChats(onedoor, outside, person),
      useApi(onedoor, person, person === large),
    ]);
    await useModels(onedoor, outside, person);
    made.push({ thread, attached });
  }
  await letAnnReadBob(onedoor, outside);
  await onedoor.settle();
  return { bob: made[0], ann: made[1] };
}

async function request(onedoor, ...what) {
  const { status, body } = await onedoor.api(...what);
  expect(status, JSON.stringify(body)).toBeLessThan(300);
  return body;
}

const roomOfWorker = ({ slack }) => waitFor(() => slack.channels().find(({ name }) => name === 'agent-worker')?.id);

/** What belongs to no one person. */
async function useSharedFeatures(onedoor) {
  const { cli, slack } = onedoor;
  const [body, timestamp] = [JSON.stringify({ title: 'The shop is open' }), Math.floor(Date.now() / 1000)];
  const signature = createHmac('sha256', WEBHOOK_SECRET).update(`one.${timestamp}.${body}`).digest('base64');
  const headers = { 'webhook-id': 'one', 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
  const secret = cli(['secrets', 'set', 'TOKEN', '--owner', ANN], { input: 'a-sealed-value' });
  await request(onedoor, 'POST', '/workflows/hooked/webhook', body, { headers });
  await request(onedoor, 'POST', '/automations/digest/fires');
  expect((await cli(['agents', 'create', 'kiosk', '--type', 'shop', '--owner', ANN])).code).toBe(0);
  expect((await secret).code).toBe(0);
  await waitFor(() => slack.replies('C1').length === 2);
  for (const path of ['/agents/kiosk', '/workflows/hooked', '/automations/digest'])
    for (const enabled of [false, true]) await request(onedoor, 'PATCH', path, { enabled });
  await request(onedoor, 'PATCH', '/agents/kiosk/triggers', { mention: false });
  await request(onedoor, 'DELETE', '/agents/kiosk');
}

async function useChats(onedoor, { gchat }, { email, user, word }) {
  const { api, replies, slack } = onedoor;
  const mention = (text, where) => onedoor.mention(`${text} ${word}`, { user, ...where });

  const guarded = await mention('guarded');
  const isIt = (approval) => JSON.stringify(approval).includes(`guarded ${word}`);
  const approval = await waitFor(async () => (await api('GET', '/approvals')).body.items.find(isIt));
  expect((await decide(onedoor, approval)).status).toBeLessThan(300);
  await replies(guarded);

  const thread = await onedoor.say('Lunch, anyone?', { user });
  await mention('hello', { threadTs: thread });
  await replies(thread);
  await mention('a question', { threadTs: thread });
  await replies(thread, 2);
  await onedoor.say(`yes ${word}`, { threadTs: thread, user });
  expect((await replies(thread, 3))[2]).toBe(`You answered yes ${word}`);
  const broken = await mention('break');
  await replies(broken);
  await onedoor.say('reset', { threadTs: broken, user });
  await onedoor.say('mute', { threadTs: broken, user });
  const failed = (await onedoor.rows('runs')).find(({ to }) => to?.thread === broken);
  await request(onedoor, 'POST', `/runs/${failed.runId}/retry`);
  await replies(broken, 4);
  const filed = await mention('file');
  await waitFor(() => slack.uploads('C1', filed).length === 1);
  await onedoor.say(`Nobody listens to ${word}`, { user });
  expect(JSON.stringify(await slash(onedoor, `what about ${word}`, user))).toMatch('Mention me');

  const files = [{ name: `${word}.txt`, type: 'text/plain', data: Buffer.from(`A page on ${word}`) }];
  const inGchat = await gchat.mention(`file ${word}`, { user: email, files });
  expect((await gchat.answers(inGchat))[0]).toMatch(`A page on ${word}`);
  await gchat.say(`And more of ${word}`, { user: email, thread: inGchat });
  await gchat.answers(inGchat, 2);
  expect(await gchat.actions.command({ space: SPACE, user: email }, '/onedoor', word)).toBe(true);
  return thread;
}

async function useApi(onedoor, { email, word }, large) {
  const as = { as: email };
  const run = (agent, message, more) =>
    onedoor.run({ agent, message: `${message} ${word}`, headless: false, ...more }, as);
  const upload = async (text) => (await request(onedoor, 'POST', '/files?name=note.txt', Buffer.from(text), as)).id;

  await upload(`Never attached, by ${word}`);
  const attachments = [await upload(`A note on ${word}`), await upload('A form that everybody sends')];
  const attached = await run('worker', 'file', { attachments, conversation_key: 'desk' });
  if (large) expect((await run('worker', 'long')).status).toBe('completed');

  expect((await run('a2a', 'report')).artifacts).toHaveLength(1);
  const booking = await run('a2a', 'book');
  await decide(onedoor, booking.approvals[0], { answer: word }, as);
  expect((await onedoor.runWhen(booking.run_id, 'completed', as)).response).toBe(`Booked ${word}.`);
  expect((await run('agui', 'flaky', { max_retries: 1 })).response).toBe('Printed.');
  expect((await run('agui', 'echo')).response).toBe(`You said: echo ${word}`);
  return attached;
}

async function useModels(onedoor, { model }, { email, user, word }) {
  const { api, slack } = onedoor;
  const calls = [
    call('remember', { fact: `Likes ${word}` }),
    call('save_playbook', { name: `Handle ${word}`, steps: `Count ${word}` }),
    call('set_watch', { condition: `${word} is back` }),
    call('create_automation', { id: `weekly-${user.toLowerCase()}`, every: '7d', task: `Check ${word}`, to: ['here'] }),
    call('delegate', { agent: 'worker', task: `Help with ${word}` }),
    call('change', { what: word }),
    call('all_echo', { message: word }),
  ];
  model.script = ({ round, results }) => calls[round] ?? `Done with ${results.at(-1)}`;
  const busy = await onedoor.mention(`atlas do it all ${word}`, { user });
  await waitFor(async () => {
    for (const approval of (await api('GET', '/approvals')).body.items) await decide(onedoor, approval);
    return slack.replies('C1', busy).some(({ text }) => text.includes(`Done with Echo: ${word}`));
  });

  model.script = ({ round }) => [call('remember', { fact: `Desk note on ${word}` })][round] ?? `Noted ${word}`;
  const channel = await roomOfWorker(onedoor);
  const atDesk = await onedoor.say(`note ${word}`, { channel, user });
  expect(await onedoor.replies(atDesk, 1, channel)).toEqual([`Noted ${word}`]);

  model.script = () => `All about ${word}`;
  for (const message of [word + PADDING, word])
    await onedoor.run({ agent: 'brief', message, conversation_key: 'long' }, { as: email });
}

/** Each way in which Onedoor itself copies one person's text into another's run. No answer to Ann repeats it. */
async function letAnnReadBob(onedoor, { model }) {
  const { mention, replies, slack } = onedoor;
  const [bobs, anns] = [AS_BOB.word, AS_ANN.word];
  const read = [];
  const reading =
    (...calls) =>
    ({ round, results }) => {
      if (round > 0) read.push(...results);
      return round > 0 ? 'Read.' : { calls: calls.map(([name, input]) => ({ name, input })) };
    };

  model.script = ({ system }) => (system.startsWith('Summarise') ? `Bob spoke of ${bobs}` : 'Noted.');
  const crowded = await mention(`brief ${bobs}${PADDING}`, { user: 'UBOB' });
  await replies(crowded);
  await mention(`brief ${anns}`, { threadTs: crowded });
  await replies(crowded, 2);
  await mention(`worker ${anns}`, { threadTs: crowded });
  await replies(crowded, 3);

  const overheard = await onedoor.say(`Just chatting of ${bobs}`, { user: 'UBOB' });
  await mention(`worker ${anns}`, { threadTs: overheard });
  await replies(overheard);

  model.script = ({ text }) => (text.includes('Check') ? `Checked ${bobs}` : 'Noted.');
  await request(onedoor, 'POST', '/automations/weekly-ubob/fires', undefined, { as: BOB });
  const post = await waitFor(() => slack.replies('C1').find(({ text }) => text.includes(`Checked ${bobs}`)));
  await waitFor(async () =>
    (await onedoor.rows('threads')).some(({ agentId, postOf }) => postOf && agentId === 'atlas'),
  );
  await mention(`about ${anns}`, { threadTs: post.ts });
  await replies(post.ts);

  model.script = reading(
    ['search_memory', { query: 'Likes' }],
    ['list_playbooks'],
    ['read_room', { room: '#general' }],
  );
  await replies(await mention(`atlas look up ${anns}`));
  model.script = reading(['agent_runs', { failedOnly: true }], ['agent_memory']);
  const channel = await roomOfWorker(onedoor);
  await replies(await onedoor.say(`report ${anns}`, { channel }), 1, channel);
  expect(read.map((result) => result.includes(bobs))).toEqual(Array(5).fill(true));
}
