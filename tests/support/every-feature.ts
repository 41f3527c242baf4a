import { createHmac } from 'node:crypto';
import { call } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect } from 'vitest';
import { decide, TOOLS } from './coworkers.ts';
import { ANN, BOB } from './onedoor.ts';

// One system that uses every feature. Add to it with each new one: the tests of replay, backup and erasure, and the
// stored-format fixture, all stand on it.

const WEBHOOK_SECRET = 'a-secret-for-the-webhook';
const WORKER = `export default async ({ text, attachments, step, ask, artifact }) => {
  await step('think', () => 'Thinking of ' + text);
  if (text.includes('break')) throw new Error('Cannot do ' + text);
  if (text.includes('question')) return 'You answered ' + (await ask('Really ' + text + '?'));
  if (text.includes('file')) await artifact({ name: text + '.txt', data: 'A report on ' + text });
  if (text.includes('long')) return (text + '"'.repeat(100)).repeat(7000);
  return 'You said: ' + text + attachments.map(({ bytes }) => ' with ' + Buffer.from(bytes));
};`;

export function everyFeature(model, mailUrl, more = {}) {
  const keep = { id: 'work', agent: { agent: 'worker', message: '{{ ["trigger"].output.text }}' } };
  const check = { id: 'check', approval: { approvers: ANN, text: '{{ ["work"].output.response }}' } };
  const digest = { agent: 'worker', cron: '0 0 1 1 *', task: 'Sum up the year', to: [{ slack: '#general' }] };
  return {
    secrets: [model.apiKey, WEBHOOK_SECRET],
    files: { 'worker.mjs': WORKER, 'tools.ts': TOOLS },
    env: {
      SMTP_URL: mailUrl,
      CONNECTOR_EMAIL_NOTIFY: 'failed',
      CONNECTOR_EMAIL_FROM: 'onedoor@example.com',
      CONNECTOR_EMAIL_TO: ANN,
    },
    config: {
      admins: [ANN],
      agents: {
        worker: { owner: ANN, access: [BOB], module: './worker.mjs', default: true, channel: {} },
        atlas: { owner: ANN, access: [BOB], model: model.settings(), tools: './tools.ts', delegates: 'worker' },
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
      ...more,
    },
  };
}

/** What belongs to no one person. */
export async function useSharedFeatures(onedoor) {
  const { api, cli, slack } = onedoor;
  const [body, timestamp] = [JSON.stringify({ title: 'The shop is open' }), Math.floor(Date.now() / 1000)];
  const signature = createHmac('sha256', WEBHOOK_SECRET).update(`one.${timestamp}.${body}`).digest('base64');
  const headers = { 'webhook-id': 'one', 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
  const secret = cli(['secrets', 'set', 'TOKEN', '--owner', ANN], { input: 'a-sealed-value' });
  expect((await api('POST', '/workflows/hooked/webhook', body, { headers })).status).toBeLessThan(300);
  expect((await api('POST', '/automations/digest/fires')).status).toBe(202);
  expect((await cli(['agents', 'create', 'kiosk', '--type', 'shop', '--owner', ANN])).code).toBe(0);
  expect((await secret).code).toBe(0);
  await waitFor(() => slack.replies('C1').length === 2);
}

/** Every text that this person writes, or that is made from it, holds `word`. */
export async function useEveryFeature(onedoor, model, { email, user, word, large = false }) {
  const { api, replies, slack } = onedoor;
  const as = { as: email };
  const mention = (text, where) => onedoor.mention(`${text} ${word}`, { user, ...where });
  const run = (agent, message, more) =>
    onedoor.run({ agent, message: `${message} ${word}`, headless: false, ...more }, as);
  const approve = async (text) => {
    const isIt = (approval) => JSON.stringify(approval).includes(text);
    const approval = await waitFor(async () => (await api('GET', '/approvals')).body.items.find(isIt));
    expect((await decide(onedoor, approval)).status).toBeLessThan(300);
  };

  const guarded = await mention('guarded');
  await approve(`guarded ${word}`);
  await replies(guarded);

  const thread = await onedoor.say('Lunch, anyone?', { user });
  await mention('hello', { threadTs: thread });
  await replies(thread);
  await mention('a question', { threadTs: thread });
  await replies(thread, 2);
  await onedoor.say(`yes ${word}`, { threadTs: thread, user });
  expect((await replies(thread, 3))[2]).toBe(`You answered yes ${word}`);
  await replies(await mention('break'));
  const filed = await mention('file');
  await waitFor(() => slack.uploads('C1', filed).length === 1);
  await onedoor.say(`Nobody listens to ${word}`, { user });

  const upload = async (text) => (await api('POST', '/files?name=note.txt', Buffer.from(text), as)).body.id;
  const attachments = [await upload(`A note on ${word}`), await upload('A form that everybody sends')];
  const attached = await run('worker', 'file', { attachments, conversation_key: 'desk' });
  if (large) expect((await run('worker', 'long')).status).toBe('completed');

  const calls = [
    call('remember', { fact: `Likes ${word}` }),
    call('save_playbook', { name: `Handle ${word}`, steps: `Count ${word}` }),
    call('set_watch', { condition: `${word} is back` }),
    call('create_automation', { id: `weekly-${user.toLowerCase()}`, every: '7d', task: `Check ${word}`, to: ['me'] }),
    call('delegate', { agent: 'worker', task: `Help with ${word}` }),
    call('change', { what: word }),
  ];
  model.script = ({ round }) => calls[round] ?? `Done with ${word}`;
  const busy = await mention('atlas do it all');
  await waitFor(async () => {
    for (const approval of (await api('GET', '/approvals')).body.items) await decide(onedoor, approval);
    return slack.replies('C1', busy).some(({ text }) => text.includes(`Done with ${word}`));
  });
  await onedoor.settle();
  return { thread, attached };
}
