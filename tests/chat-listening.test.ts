import { call, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { beforeAll, describe, expect, test } from 'vitest';
import { shareModel } from './support/coworkers.ts';
import { ANN, shareOnedoor } from './support/onedoor.ts';
import { sendEvent } from './support/slack-controls.ts';

const EAR = `export default async ({ text, agent, history, attachments }) => {
  if (text.includes('never mind')) return 'NO_REPLY';
  if (text === 'recall') return history[0].text;
  return agent.id + ': ' + text + attachments.map(({ name, bytes }) => ' +' + name + '=' + Buffer.from(bytes)).join('');
};`;

const model = await shareModel();
const ear = (more) => ({ owner: ANN, module: './ear.mjs', ...more });
const shared = shareOnedoor({
  files: { 'ear.mjs': EAR },
  secrets: [model.apiKey],
  config: {
    agents: {
      atlas: ear({ default: true }),
      money: ear({ listen: [{ room: '#Support', keywords: ['refund'] }] }),
      tickets: ear({ listen: [{ room: 'CSUP', pattern: 'T-\\d{4}' }] }),
      aide: ear({ listen: [{ room: 'CSUP', senders: ['boss@example.com'] }] }),
      pager: ear({ access: [], listen: [{ room: 'COPS', bots: ['Alerts', 'BPEER', 'pager'] }] }),
      digest: { owner: ANN, model: model.settings(), reads: ['#support', '#nowhere'] },
    },
  },
});
beforeAll(async () => {
  const { slack, rows } = shared.current;
  slack.addUser({ id: 'UBOSS', name: 'Boss', email: 'boss@example.com' });
  slack.addChannel({ id: 'CSUP', name: 'support', members: ['UANN', 'UBOB', 'UBOSS'] });
  slack.addChannel({ id: 'COPS', name: 'ops', members: ['UANN'] });
  await slack.inviteBot('CSUP').acknowledged;
  await waitFor(async () => (await rows('routes')).some(({ name }) => name === 'support'));
});

const inSupport = (text, more) => shared.current.say(text, { channel: 'CSUP', ...more });
const runsIn = async (threadTs) => (await shared.current.rows('runs')).filter(({ to }) => to?.thread === threadTs);

describe('listening', () => {
  test('each agent runs only on what passes its own filter', async () => {
    const { replies, settle } = shared.current;
    const [neither, both, elsewhere] = [
      await inSupport('a prefunded T-12'),
      await inSupport('Refunds for t-1234?'),
      await shared.current.say('refund T-1234'),
    ];
    expect((await replies(both, 2, 'CSUP')).sort()).toEqual([
      'money: Refunds for t-1234?',
      'tickets: Refunds for t-1234?',
    ]);
    await settle();
    expect([...(await runsIn(neither)), ...(await runsIn(elsewhere))]).toEqual([]);
  });

  test('a sender is matched by email, even on their first message', async () => {
    const { replies, slack } = shared.current;
    const { ts: threadTs } = slack.say({ channel: 'CSUP', user: 'UBOSS', text: 'first' });
    expect(await replies(threadTs, 1, 'CSUP')).toEqual(['aide: first']);
  });

  test('an agent that kept silent is not in the thread, and one that spoke is', async () => {
    const { replies, settle } = shared.current;
    const [silent, spoken] = [await inSupport('refund, never mind'), await inSupport('refund please')];
    await settle();
    await inSupport('anyone?', { threadTs: silent });
    await inSupport('thanks', { threadTs: spoken });
    expect(await replies(spoken, 2, 'CSUP')).toEqual(['money: refund please', 'money: thanks']);
    expect(await runsIn(silent)).toMatchObject([{ addressed: false, status: 'completed' }]);
    expect(await replies(silent, 0, 'CSUP')).toEqual([]);
  });

  test("a mention reaches the agent whose handle opens it, else the room's", async () => {
    const { mention, replies } = shared.current;
    const where = { channel: 'CSUP' };
    expect(await replies(await mention('tickets refund', where), 1, 'CSUP')).toEqual(['tickets: tickets refund']);
    expect(await replies(await mention('hello', where), 1, 'CSUP')).toEqual(['money: hello']);
  });

  test("a named bot's alert is read whole, and other bots, people and our own posts start nothing", async () => {
    const onedoor = shared.current;
    const attachments = [
      { title: 'Disk full', text: 'on <https://example.com/db|db>', fields: [{ title: 'Use', value: 99 }] },
    ];
    const post = (more) =>
      sendEvent(onedoor, { channel: 'COPS', subtype: 'bot_message', text: '', attachments, ...more });
    const alert = await post({ bot_id: 'B1', username: 'alerts' });
    const others = [await post({ bot_id: 'B2', username: 'Jokes' }), await onedoor.say('Alerts', { channel: 'COPS' })];
    others.push(await post({ bot_id: 'BBOT', app_id: 'A1', username: 'pager' }));
    expect(await onedoor.replies(alert, 1, 'COPS')).toEqual([
      'pager: Disk full\non [db](https://example.com/db)\nUse: 99',
    ]);
    await onedoor.settle();
    expect((await Promise.all(others.map(runsIn))).flat()).toEqual([]);
  });

  test('a chain of bots ends after five turns, until a person writes', async () => {
    const { say, settle } = shared.current;
    const peer = { channel: 'COPS', user: undefined, botId: 'BPEER' };
    const threadTs = await say('ok', peer);
    for (let turn = 0; turn < 7; turn++) await say('ok', { ...peer, threadTs });
    await settle();
    expect(await runsIn(threadTs)).toHaveLength(5);
    await say('<@UBOB> look', { channel: 'COPS', threadTs });
    await say('ok', { ...peer, threadTs });
    await settle();
    expect(await runsIn(threadTs)).toHaveLength(6);
  });
});

describe('reading', () => {
  test('mentioned in the middle of a thread, the agent gets what was said before, and keeps it', async () => {
    const { say, mention, replies, slack } = shared.current;
    const threadTs = await say('The deploy failed');
    await say('<@UANN> twice\nsince noon', { threadTs, user: 'UBOB' });
    await mention('recall', { threadTs });
    await replies(threadTs);
    await say('recall', { threadTs });
    const [first, second] = await replies(threadTs, 2);
    expect(first).toMatch(/Ann: The deploy failed\n.* Bob: @Ann twice\n {2}since noon$/);
    expect(second).toBe(first);
    expect(
      slack.calls.filter(({ method, args }) => method === 'conversations.replies' && args.ts === threadTs),
    ).toHaveLength(1);
  });

  test('a thread that cannot be read does not fail the run', async () => {
    const { say, mention, replies, slack } = shared.current;
    const threadTs = await say('Before');
    const undo = slack.inject({ method: 'conversations.replies', fault: { kind: 'error', error: 'missing_scope' } });
    await mention('recall', { threadTs });
    expect(await replies(threadTs)).toEqual([expect.stringContaining('could not be read')]);
    undo();
  });

  test("a forwarded message's file reaches the agent", async () => {
    const onedoor = shared.current;
    await onedoor.say('notes', { files: [{ name: 'n.txt', mimetype: 'text/plain', bytes: Buffer.from('N') }] });
    const id = await latestFileId();
    const attachments = [{ is_share: true, author_name: 'Bob', text: 'notes', files: [{ id, name: 'n.txt' }] }];
    const ts = await sendEvent(onedoor, { user: 'UANN', text: '<@UBOT>', attachments });
    expect(await onedoor.replies(ts)).toEqual(['atlas: Forwarded from Bob:\n> notes +n.txt=N']);
  });

  test('a headless run reads the rooms that are listed for its agent, and no others', async () => {
    await inSupport('The printer is on fire', { user: 'UBOB' });
    await shared.current.say('A remark in general');
    model.script = inRounds(...['support', 'C1', '#nowhere'].map((room) => call('read_room', { room })));
    await shared.current.run({ agent: 'digest', message: 'Summarise.' });
    const { results, system } = model.requests.at(-1);
    expect(system).toContain('- #support');
    expect(results).toEqual([
      expect.stringMatching(/Bob: The printer is on fire$/),
      expect.stringContaining('You may read only #support, #nowhere.'),
      expect.stringContaining('The bot is not in #nowhere'),
    ]);
  });
});

async function latestFileId() {
  const { apiUrl, botToken } = shared.current.slack;
  const request = {
    method: 'POST',
    headers: { authorization: `Bearer ${botToken}` },
    body: new URLSearchParams({ channel: 'C1' }),
  };
  return (await (await fetch(`${apiUrl}conversations.history`, request)).json()).messages[0].files[0].id;
}
