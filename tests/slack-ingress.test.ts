import { expect, test } from 'vitest';
import { startGate } from './support/gate.ts';
import { shareOnedoor } from './support/onedoor.ts';
import { hasRecordedPayloads, recorded } from './support/recorded.ts';

const gate = await startGate();
const shared = shareOnedoor(gate.options);

let messages = 0;
function mentionOf(text, event = {}) {
  const ts = `${Math.floor(Date.now() / 1000)}.${String(++messages).padStart(6, '0')}`;
  return {
    type: 'event_callback',
    event_id: `Ev${messages}`,
    authorizations: [{ team_id: 'T1', user_id: 'UBOT', is_bot: true }],
    event: { type: 'app_mention', channel: 'C1', user: 'UANN', ts, text: `<@UBOT> ${text}`, ...event },
  };
}

test.skipIf(!hasRecordedPayloads)('recorded payloads go in, and each answer lands where it belongs', async () => {
  const { slack, replies, settle } = shared.current;
  const names = ['mention-pair-message', 'mention-pair-app-mention', 'message-own-bot-echo', 'message-thread-reply'];
  for (const name of [...names, 'message-changed-by-bot', 'message-im']) {
    expect(await slack.deliver(recorded(name))).toMatchObject({ status: 200 });
  }
  await settle();
  expect(await replies('1766458026.240809', 2, 'C00FAKECHAN1')).toEqual(['1', '2']);
  expect(await replies(undefined, 1, 'D0ACX51K95H')).toEqual(['hello hello']);
});

test('URL verification gets its challenge back, as plain text', async () => {
  const answer = await shared.current.slack.deliver({ type: 'url_verification', challenge: '<b>abc' });
  expect(answer).toEqual({ status: 200, body: '<b>abc' });
});

test.each([
  ['a bad signature', (body) => [body, { secret: 'another-secret' }], 401, 'signingSecret'],
  ['a stale timestamp', (body) => [body, { timestampSeconds: Math.floor(Date.now() / 1000) - 400 }], 401, 'clock'],
  [
    'a timestamp in the future',
    (body) => [body, { timestampSeconds: Math.floor(Date.now() / 1000) + 400 }],
    401,
    'clock',
  ],
  ['broken JSON', (body) => [JSON.stringify(body).slice(0, -9)], 400, 'not JSON'],
  ['an oversized body', (body) => [{ ...body, padding: 'x'.repeat(1024 * 1024) }], 413, 'too large'],
])('%s is refused with the cause, stores nothing and blocks nothing', async (name, request, status, cause) => {
  const { slack, mention, replies } = shared.current;
  expect(await slack.deliver(...request(mentionOf(name)))).toEqual({ status, body: expect.stringContaining(cause) });
  expect(await replies(await mention('next'))).toEqual(['next']);
  expect(gate.of(name)).toEqual([]);
});

test('a request with no signature or body is refused', async () => {
  const response = await fetch(`${shared.current.url}/slack/events`, { method: 'POST' });
  expect([response.status, await response.text()]).toEqual([401, expect.stringContaining('X-Slack-Signature')]);
});

test('an unknown or misshapen event is acknowledged, and its reason recorded', async () => {
  const { slack, settle, events } = shared.current;
  const odd = [
    mentionOf('', { type: 'emoji_invented' }),
    mentionOf('', { ts: '1e99' }),
    mentionOf('', { channel: 'C'.repeat(5000) }),
  ];
  for (const body of [...odd, 'null', '[]']) expect((await slack.deliver(body)).status).toBe(200);
  await settle();
  const reasons = new Map((await events('input.ignored')).map(({ cause, reason }) => [cause, reason]));
  expect(odd.map((body) => reasons.get(`slack:event:${body.event_id}`))).toEqual([
    expect.stringContaining('emoji_invented'),
    expect.stringContaining('no usable'),
    expect.stringContaining('no usable'),
  ]);
});

test('NUL and a lone surrogate are replaced, and the message is answered', async () => {
  const { slack, replies } = shared.current;
  const body = mentionOf('a\u0000b\ud83dc 😀 \\u0000');
  await slack.deliver(body);
  expect(await replies(body.event.ts)).toEqual(['a\ufffdb\ufffdc 😀 \\u0000']);
});

test('retries are acknowledged while the agent works, and start no second run', async () => {
  const { slack, replies, settle } = shared.current;
  const body = mentionOf('hold for retries');
  for (const retryNum of [undefined, 1, 2]) {
    expect((await slack.deliver(body, { retryNum })).status).toBe(200);
    await gate.reached('hold for retries');
  }
  gate.release('hold for retries');
  await settle();
  expect(await replies(body.event.ts)).toEqual(['hold for retries']);
  expect(gate.of('hold for retries')).toHaveLength(1);
});

test('a retry is answered when the first try never came', async () => {
  const { slack, replies } = shared.current;
  const body = mentionOf('only the retry');
  await slack.deliver(body, { retryNum: 2 });
  expect(await replies(body.event.ts)).toEqual(['only the retry']);
});

test('stop cancels the running turn and those behind it, and the thread goes on', async () => {
  const { mention, say, replies } = shared.current;
  const threadTs = await mention('hold until stopped');
  await say('behind it', { threadTs });
  await gate.reached('hold until stopped');
  await say('stop', { threadTs });
  await say('after', { threadTs });
  expect(await replies(threadTs, 2)).toEqual(['Stopped.', 'after']);
  await expect.poll(() => gate.of('hold until stopped')[0].closed, { timeout: 20_000 }).toBe(true);
});
