import { waitFor } from '@onedoor/testing/wait-for';
import { describe, expect, test } from 'vitest';
import { shareOnedoor, startOnedoor } from './support/onedoor.ts';

// The answer travels as base64, so that Slack's markup cannot touch it on the way in.
const files = { 'echo.mjs': "export default ({ text }) => Buffer.from(text, 'base64').toString();" };
const encoded = (answer) => Buffer.from(answer).toString('base64');
const posts = (slack, threadTs) =>
  slack.calls.filter(({ method, args }) => method === 'chat.postMessage' && args.thread_ts === threadTs);
const partsOf = async (onedoor, threadTs) => (await onedoor.rows('parts')).filter(({ to }) => to.thread === threadTs);

describe('while the outbox runs', () => {
  const shared = shareOnedoor({ files });
  const answer = (text, where) => shared.current.mention(encoded(text), where);
  const failOnce = (fault, more) => shared.current.slack.inject({ method: 'chat.postMessage', fault, ...more });

  test.each([
    '```md\n| k | v |\n|---|---|\n| **a** | 1 |\n# note\n```',
    '這是**重要**的事',
    '| Item | Owner |\n|---|---|\n| [db](https://example.com/db) | |',
    '> noted',
  ])('Markdown goes out as written, in the field that renders it: %j', async (text) => {
    const threadTs = await answer(text);
    expect(await shared.current.replies(threadTs)).toEqual([text]);
    expect(shared.current.slack.replies('C1', threadTs)[0].format).toBe('markdown');
  });

  test("links in Slack's own markup stay working links", async () => {
    const threadTs = await answer('see <https://example.com/a|the doc> and **<https://example.com/pr/7**>');
    expect(await shared.current.replies(threadTs)).toEqual([
      'see [the doc](https://example.com/a) and **<https://example.com/pr/7>**',
    ]);
  });

  test('broadcasts are inert, and stay readable', async () => {
    const [text] = await shared.current.replies(await answer('Done <!channel> <!here> <!everyone>'));
    expect(text).not.toMatch(/<!|@(channel|here|everyone)/);
    expect(text.replaceAll('\u2060', '')).toBe('Done @channel @here @everyone');
  });

  const LONG = Array.from({ length: 900 }, (_, index) => `Line ${index} of a long answer.`).join('\n');
  const wordsOf = (texts) => texts.join(' ').split(/\s+/);

  test('a long answer is split, and only the part whose response was lost is looked for', async () => {
    const { settle, replies } = shared.current;
    failOnce({ kind: 'accept-and-drop' }, { when: (args) => !args.markdown_text.startsWith('Line 0 ') });
    const threadTs = await answer(LONG);
    await settle();
    expect(await replies(threadTs)).toHaveLength(3);
    expect(wordsOf(await replies(threadTs))).toEqual(wordsOf([LONG]));
  });

  test('a part that Slack finds too long is split further, in order', async () => {
    const { settle, replies, slack } = shared.current;
    slack.switches.blocksCeiling = 5000;
    const threadTs = await answer(LONG);
    await settle();
    slack.switches.blocksCeiling = 13_200;
    expect(wordsOf(await replies(threadTs))).toEqual(wordsOf([LONG]));
  });

  test('refused Markdown is sent once more, as plain text that cannot ping', async () => {
    const { settle, slack } = shared.current;
    failOnce({ kind: 'error', error: 'invalid_blocks' });
    const threadTs = await answer('| a | <@UBOB> |\n|---|---|');
    await settle();
    expect(slack.replies('C1', threadTs)).toMatchObject([{ format: 'text', text: '| a | &lt;@UBOB&gt; |\n|---|---|' }]);
    expect(posts(slack, threadTs)).toHaveLength(2);
  });

  test.each([
    { kind: 'accept-and-drop' },
    { kind: 'accept-and-500' },
    { kind: 'error', error: 'internal_error', accept: true },
    { kind: 'not-json', accept: true },
    { kind: 'drop' },
    { kind: 'status', status: 503 },
    { kind: 'error', error: 'ratelimited' },
    { kind: 'status', status: 429 },
    { kind: 'error', error: 'invalid_auth' },
  ])('after %j the thread holds one copy, marked as delivered', async (fault) => {
    const { settle, replies, slack } = shared.current;
    failOnce(fault);
    const threadTs = await answer('once');
    await settle();
    expect(await replies(threadTs)).toEqual(['once']);
    expect(await partsOf(shared.current, threadTs)).toMatchObject([
      { status: 'delivered', messageId: slack.replies('C1', threadTs)[0].ts },
    ]);
  });

  test('a post in doubt is not sent again while the thread cannot be read', async () => {
    const { settle, replies, slack } = shared.current;
    failOnce({ kind: 'accept-and-drop' });
    slack.inject({ method: 'conversations.replies', fault: { kind: 'error', error: 'missing_scope' } });
    const threadTs = await answer('once');
    await settle();
    expect(await replies(threadTs)).toEqual(['once']);
  });

  test('a 429 holds back its own room for as long as it says, and no other', async () => {
    const { replies, slack } = shared.current;
    failOnce({ kind: 'status', status: 429, retryAfterSeconds: 3 });
    const held = await answer('held');
    await waitFor(async () => (await partsOf(shared.current, held))[0]?.untilMs);
    await answer('elsewhere', { channel: 'D1' });
    await replies(undefined, 1, 'D1');
    const behind = await answer('behind');
    expect([await replies(held), await replies(behind)]).toEqual([['held'], ['behind']]);
    const [refused, sent] = posts(slack, held);
    expect(Math.min(sent.atMs, posts(slack, behind)[0].atMs) - refused.atMs).toBeGreaterThanOrEqual(3000);
    expect(Number(slack.replies('D1')[0].ts)).toBeLessThan(Number(slack.replies('C1', held)[0].ts));
  });

  test('a refused delivery is a dead letter that blocks nothing, and an operator can send it again, whole', async () => {
    const { settle, replies, cli, say } = shared.current;
    failOnce({ kind: 'error', error: 'restricted_action' });
    const threadTs = await answer(LONG);
    await say(encoded('next'), { threadTs });
    await settle();
    expect(await replies(threadTs)).toEqual(['next']);

    const { stdout } = await cli(['dead-letters', 'list']);
    expect(stdout).toContain('restricted_action');
    const id = /dlv_\S+/.exec(stdout)[0];
    expect((await cli(['dead-letters', 'retry', id])).code).toBe(0);
    expect(wordsOf((await replies(threadTs, 4)).slice(1))).toEqual(wordsOf([LONG]));
    expect(await cli(['dead-letters', 'retry', id])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no dead letter'),
    });
  });
});

test('a post that Slack takes only after our request has timed out is not sent again', async () => {
  const onedoor = await startOnedoor();
  onedoor.slack.inject({ method: 'chat.postMessage', fault: { kind: 'delay', ms: 14_000 } });
  const threadTs = await onedoor.mention('hello');
  await onedoor.replies(threadTs);
  await onedoor.settle();
  expect(await partsOf(onedoor, threadTs)).toMatchObject([
    { status: 'delivered', reason: expect.stringContaining('did not answer') },
  ]);
  expect(posts(onedoor.slack, threadTs)).toHaveLength(1);
  expect(onedoor.slack.calls.filter(({ method }) => method === 'conversations.replies')).toHaveLength(1);
});

test('a reply that Slack accepted just before a crash is not sent again, through two restarts', async () => {
  const onedoor = await startOnedoor();
  onedoor.slack.inject({ method: 'chat.postMessage', fault: { kind: 'accept-and-hang' } });
  const threadTs = await onedoor.mention('hello');
  await onedoor.replies(threadTs);
  await onedoor.restart('SIGKILL');
  await onedoor.restart('SIGKILL');
  await onedoor.settle();
  expect(await onedoor.replies(threadTs)).toEqual(['You said: hello']);
  expect(await partsOf(onedoor, threadTs)).toMatchObject([{ status: 'delivered' }]);
});

test('after an outage of Slack, a lost room and a stale reply are dead letters, and a fresh reply is delivered once', async () => {
  const onedoor = await startOnedoor({ config: { delivery: { maxAge: '1s' } } });
  const { slack } = onedoor;
  slack.addChannel({ id: 'CGONE', members: ['UANN'] });
  await slack.goOffline();
  const stale = await onedoor.mention('stale');
  await onedoor.settle();

  await onedoor.configure({});
  await onedoor.restart();
  const [lost, fresh] = [await onedoor.mention('lost', { channel: 'CGONE' }), await onedoor.mention('fresh')];
  slack.deleteChannel('CGONE');
  await waitFor(async () => (await partsOf(onedoor, fresh))[0]?.reason);
  await onedoor.restart();
  await slack.goOnline();
  await onedoor.settle();

  expect(await partsOf(onedoor, stale)).toMatchObject([{ status: 'dead', reason: expect.stringContaining('maxAge') }]);
  expect(await partsOf(onedoor, lost)).toMatchObject([
    { status: 'dead', reason: expect.stringContaining('channel_not_found') },
  ]);
  expect(posts(slack, lost)).toHaveLength(1);
  expect([await onedoor.replies(stale, 0), await onedoor.replies(fresh)]).toEqual([[], ['You said: fresh']]);
});
