import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { ANN, BOB, shareOnedoor } from './support/onedoor.ts';

const MIRROR = `export default async ({ text, history, sessionId, sender, agent }) => {
  if (text === 'fail') throw new Error('The mirror cracked');
  if (text === 'hush') return 'Thinking aloud.\\nNO_REPLY';
  return JSON.stringify({ text, history, sessionId, sender, agent: agent.id });
};`;

const shared = shareOnedoor({
  files: { 'mirror.mjs': MIRROR },
  config: {
    agents: {
      atlas: { name: 'Atlas', icon: ':compass:', owner: ANN, module: './mirror.mjs', default: true },
      birch: { name: 'Birch', icon: 'https://example.com/birch.png', owner: ANN, module: './mirror.mjs' },
      vault: { owner: ANN, module: './mirror.mjs', access: [] },
      lobby: { owner: ANN, module: './mirror.mjs', access: 'anyone' },
    },
  },
});
const turns = async (threadTs, count, channel) =>
  (await shared.current.replies(threadTs, count, channel)).map((text) => JSON.parse(text));

test.each(['message-first', 'mention-first'])(
  'a mention that arrives twice, %s, gets one run and one reply',
  async (order) => {
    const { slack, settle, rows } = shared.current;
    const { ts, settled } = slack.say({ channel: 'C1', user: 'UANN', text: '<@UBOT> status?', order });
    await settled;
    await settle();
    expect((await turns(ts)).map(({ text }) => text)).toEqual(['status?']);
    expect((await rows('runs')).filter((run) => run.to.thread === ts)).toMatchObject([{ person: ANN, runsAs: ANN }]);
    expect(slack.ephemerals).toEqual([]);
  },
);

test("a reply has the agent's own name and icon, as Markdown that is not unfurled", async () => {
  const { slack, mention } = shared.current;
  const [first, second] = [await mention('hello'), await mention('Birch: hello')];
  await Promise.all([turns(first), turns(second)]);
  const common = { format: 'markdown', unfurl_links: false, unfurl_media: false };
  expect(slack.replies('C1', first)).toMatchObject([{ username: 'Atlas', icon_emoji: ':compass:', ...common }]);
  expect(slack.replies('C1', second)).toMatchObject([
    { username: 'Birch', icon_url: 'https://example.com/birch.png', ...common },
  ]);
});

test('a follow-up needs no mention, and continues the session with its history', async () => {
  const { mention, say, slack } = shared.current;
  const threadTs = await mention('birch one');
  await say('two', { threadTs });
  await mention('three', { threadTs });
  const [one, two, three] = await turns(threadTs, 3);
  expect([two, three]).toMatchObject([
    { agent: 'birch', sessionId: one.sessionId, text: 'two' },
    { agent: 'birch', sessionId: one.sessionId, text: 'three' },
  ]);
  expect(two.history).toEqual([
    { role: 'user', text: 'birch one' },
    { role: 'assistant', text: slack.replies('C1', threadTs)[0].text },
  ]);
  expect((await turns(await mention('birch elsewhere')))[0]).toMatchObject({ history: [] });
});

test('a handle brings another agent into a thread, with a session of its own', async () => {
  const { mention, say } = shared.current;
  const threadTs = await mention('one');
  await turns(threadTs);
  await mention('birch two', { threadTs });
  await say('three', { threadTs });
  const [one, two, three] = await turns(threadTs, 3);
  expect([one.agent, two.agent, three.agent]).toEqual(['atlas', 'birch', 'birch']);
  expect(two.sessionId).not.toBe(one.sessionId);
});

test('a direct message is answered where it was written, and each thread in it has its own session', async () => {
  const { say } = shared.current;
  const first = await say('one', { channel: 'D1' });
  await say('two', { channel: 'D1' });
  await say('aside', { channel: 'D1', threadTs: first });
  const [[one, two], [aside]] = [await turns(undefined, 2, 'D1'), await turns(first, 1, 'D1')];
  expect(two.sessionId).toBe(one.sessionId);
  expect(aside.sessionId).not.toBe(one.sessionId);
});

test('the agent reads names and plain characters, not markup', async () => {
  const { say } = shared.current;
  const [turn] = await turns(
    await say('ask <@UBOB> in <#C1> <@UBOT> if 1 &lt; 2 &amp;amp; see <https://example.com/a|the doc>'),
  );
  expect(turn.text).toBe('ask @Bob in #general if 1 < 2 &amp; see [the doc](https://example.com/a)');
  expect(turn.sender).toEqual({ id: ANN, name: 'Ann', email: ANN });
});

test('talk that is not for an agent starts no run, and only its reason is kept', async () => {
  const { mention, say, settle, replies, commits, events } = shared.current;
  const threadTs = await mention('hello');
  const plain = await say('an unguessable-remark');
  await say('<@UBOB> what do you think?', { threadTs });
  await say('and so on', { threadTs: plain });
  await settle();
  expect(await replies(threadTs)).toHaveLength(1);
  expect(await replies(plain, 0)).toEqual([]);
  expect(await events('input.ignored')).toContainEqual(
    expect.objectContaining({ cause: `slack:C1:${plain}`, reason: expect.stringContaining('mentions no agent') }),
  );
  expect(JSON.stringify(await commits())).not.toContain('unguessable-remark');
});

test("a bot's post starts no run, even when it mentions us in a followed thread", async () => {
  const { mention, say, settle, replies } = shared.current;
  const threadTs = await mention('hello');
  await say('<@UBOT> birch your turn', { user: undefined, botId: 'BOTHER', threadTs });
  await say('ok', { user: undefined, botId: 'BOTHER', threadTs });
  await replies(threadTs);
  await settle();
  expect(await replies(threadTs)).toHaveLength(1);
});

test('an answer whose last line is NO_REPLY posts nothing', async () => {
  const { mention, settle, replies, rows } = shared.current;
  const threadTs = await mention('hush');
  await settle();
  expect((await rows('runs')).at(-1)).toMatchObject({ status: 'completed', to: { thread: threadTs } });
  expect(await replies(threadTs, 0)).toEqual([]);
});

test('a failure is told once in the thread, or to the owner if the message was only overheard', async () => {
  const { mention, say, settle, replies, slack } = shared.current;
  const threadTs = await mention('fail');
  await say('fail', { threadTs, user: 'UBOB' });
  await settle();
  expect(await replies(threadTs)).toEqual(['I could not finish this. The mirror cracked']);
  const toOwner = slack.calls.filter(({ args }) => args.markdown_text?.includes('not addressed to me'));
  expect(toOwner).toMatchObject([{ outcome: 'ok', args: { channel: expect.stringMatching(/^D/) } }]);
});

test('reset starts a new session in the same thread', async () => {
  const { mention, say, replies } = shared.current;
  const threadTs = await mention('one');
  await replies(threadTs);
  await say('Reset', { threadTs });
  await say('two', { threadTs });
  const [one, notice, two] = await replies(threadTs, 3);
  expect(notice).toContain('Starting afresh');
  expect(JSON.parse(two).history).toEqual([]);
  expect(JSON.parse(two).sessionId).not.toBe(JSON.parse(one).sessionId);
});

test('a person who is not on the list is told why, privately, whether or not we knew them', async () => {
  const { mention, settle, replies, slack } = shared.current;
  slack.addUser({ id: 'UNEW', name: 'Newcomer', email: 'new@example.com' });
  slack.addChannel({ id: 'C2', members: ['UANN', 'UNEW'] });
  for (const count of [1, 2]) {
    const threadTs = await mention('vault open up', { user: 'UNEW', channel: 'C2' });
    await settle();
    expect(await replies(threadTs, 0, 'C2')).toEqual([]);
    expect(
      slack.ephemerals.filter(({ user, text }) => user === 'UNEW' && text.includes('does not answer you')),
    ).toHaveLength(count);
  }
  expect(await turns(await mention('vault open up'))).toMatchObject([{ agent: 'vault' }]);
});

test('an outsider in a shared channel is answered only by an agent that allows it', async () => {
  const { mention, replies, slack } = shared.current;
  slack.addUser({ id: 'UOUT', name: 'Guest', email: `guest.${BOB}`, teamId: 'T2' });
  slack.addChannel({ id: 'C3', shared: true, members: ['UANN', 'UOUT'] });
  const refused = await mention('hello', { user: 'UOUT', channel: 'C3' });
  await waitFor(() => slack.ephemerals.some(({ user }) => user === 'UOUT'));
  expect(await replies(refused, 0, 'C3')).toEqual([]);
  expect(await turns(await mention('lobby hello', { user: 'UOUT', channel: 'C3' }), 1, 'C3')).toHaveLength(1);
  expect(await turns(await mention('hello', { channel: 'C3' }), 1, 'C3')).toHaveLength(1);
});
