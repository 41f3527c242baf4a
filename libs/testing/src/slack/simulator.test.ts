import { createHmac } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import { LogLevel, WebClient } from '@slack/web-api';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { LoopbackServer } from './loopback-server.ts';
import { RateLimiter } from './rate-limiter.ts';
import { startSlackSimulator } from './simulator.ts';

async function setup(options = {}, clientOptions = {}) {
  const slack = await startSlackSimulator({ rateLimits: false, ...options });
  onTestFinished(() => slack.close());
  slack.addUser({ id: 'U1', name: 'ana', email: 'ana@example.com' });
  slack.addChannel({ id: 'C1', name: 'general', members: ['U1'] });
  const client = new WebClient(slack.botToken, {
    slackApiUrl: slack.apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logger: { debug() {}, info() {}, warn() {}, error() {}, getLevel: () => LogLevel.ERROR },
    ...clientOptions,
  });
  const post = (args = {}) => client.chat.postMessage({ channel: 'C1', markdown_text: 'hi', ...args });
  const say = (args = {}) => slack.say({ channel: 'C1', user: 'U1', text: 'hello', ...args });
  return { slack, client, post, say };
}

async function listen(slack, answer = (response) => response.end()) {
  const received = [];
  const server = new LoopbackServer();
  server.http.on('request', async (request, response) => {
    const raw = await readText(request);
    const body = raw.endsWith('}') ? JSON.parse(raw) : {};
    received.push({ raw, headers: request.headers, ...body });
    answer(response, received.at(-1));
  });
  await server.start();
  onTestFinished(() => server.stop());
  slack.eventsUrl = `${server.origin}/slack/events`;
  return { received, server };
}

const errorOf = (call) =>
  call.then(
    () => 'ok',
    (error) => error.data?.error ?? error.statusCode ?? error.name,
  );
const texts = (messages) => messages.map((message) => message.text);
const metadata = { event_type: 'reply', event_payload: { id: 'd1' } };

describe('events', () => {
  test.each([
    ['message-first', ['message', 'app_mention']],
    ['mention-first', ['app_mention', 'message']],
  ])('a mention arrives twice, signed, %s', async (order, types) => {
    const { slack, say } = await setup();
    const { received } = await listen(slack);
    const said = say({ text: '<@UBOT> a/b', order });
    await said.settled;
    expect(await said.acknowledged).toBe(true);
    expect(received.map(({ event }) => [event.type, event.ts])).toEqual(types.map((type) => [type, said.ts]));
    expect(received[0].event_id).not.toBe(received[1].event_id);
    const [{ raw, headers }] = received;
    const signed = `v0:${headers['x-slack-request-timestamp']}:${raw}`;
    expect(headers['x-slack-signature']).toBe(
      `v0=${createHmac('sha256', slack.signingSecret).update(signed).digest('hex')}`,
    );
    expect(raw).toContain('a\\/b');
  });

  test('a DM sends no app_mention, and a channel without the bot sends nothing', async () => {
    const { slack, say } = await setup();
    const { received } = await listen(slack);
    slack.addChannel({ id: 'D1', kind: 'im' });
    slack.addChannel({ id: 'C2', member: false });
    expect(await say({ channel: 'C2', text: '<@UBOT>' }).acknowledged).toBe(false);
    await say({ channel: 'D1', text: '<@UBOT>' }).settled;
    expect(received).toMatchObject([{ event: { type: 'message', channel_type: 'im' } }]);
  });

  test("another bot has no user, and an outsider's team is on the envelope", async () => {
    const { slack, say } = await setup();
    const { received } = await listen(slack);
    slack.addChannel({ id: 'C2', shared: true });
    slack.addUser({ id: 'U9', name: 'guest', teamId: 'T9' });
    await say({ user: undefined, botId: 'B2' }).settled;
    await say({ channel: 'C2', user: 'U9', files: [{ name: 'a', mimetype: 'a/b', bytes: Buffer.of(1) }] }).settled;
    expect(received[0].event).not.toHaveProperty('user');
    expect(received).toMatchObject([
      { event: { subtype: 'bot_message', bot_id: 'B2' } },
      {
        team_id: 'T9',
        authorizations: [{ team_id: 'T1' }],
        event: { user_team: 'T9', files: [{ file_access: 'check_file_info' }] },
      },
    ]);
  });

  test.each([
    { delayedEvents: false, headers: {}, attempts: 4 },
    { delayedEvents: true, headers: {}, attempts: 28 },
    { delayedEvents: true, headers: { 'x-slack-no-retry': '1' }, attempts: 1 },
  ])('a refused event is tried $attempts times', async ({ delayedEvents, headers, attempts }) => {
    const { slack, say } = await setup({ speed: 1e7, delayedEvents });
    const { received } = await listen(slack, (response) => response.writeHead(503, headers).end());
    expect(await say().acknowledged).toBe(false);
    expect(received.map((each) => Number(each.headers['x-slack-retry-num'] ?? 0))).toEqual([...Array(attempts).keys()]);
    expect(new Set(received.map((each) => each.event_id)).size).toBe(1);
  });

  test('a late answer and a lost connection are retried, with the reason', async () => {
    const { slack, say } = await setup({ speed: 1e5 });
    const answers = [() => {}, (response) => response.destroy(), (response) => response.end()];
    const { received } = await listen(slack, (response) => answers.shift()(response));
    expect(await say().acknowledged).toBe(true);
    const reasons = received.map(({ headers }) => headers['x-slack-retry-reason']);
    expect(reasons).toEqual([undefined, 'http_timeout', 'connection_failed']);
  });

  test('closing ends the retries', async () => {
    const { slack, say } = await setup();
    await (await listen(slack)).server.stop();
    const said = say();
    await slack.close();
    expect(await said.acknowledged).toBe(false);
  });

  test('own posts come back, without a user when they have their own name', async () => {
    const { slack, post } = await setup();
    const { received } = await listen(slack);
    await post({ metadata });
    await vi.waitUntil(() => received.length === 1);
    await post({ username: 'Atlas' });
    await vi.waitUntil(() => received.length === 2);
    expect(received[0].event).toMatchObject({ user: 'UBOT', bot_id: 'BBOT', app_id: 'A1', metadata });
    expect(received[1].event).toMatchObject({ subtype: 'bot_message', bot_id: 'BBOT', username: 'Atlas' });
    expect(received[1].event).not.toHaveProperty('user');
  });

  test('a delivered payload can be answered, and a raw body goes out unchanged', async () => {
    const { slack, post } = await setup({ echoes: false });
    const { received } = await listen(slack, (response) => response.writeHead(202).end('seen'));
    const event = { type: 'app_mention', channel: 'C7', user: 'U7', ts: '100.2', thread_ts: '100.1', text: 'hi' };
    expect(await slack.deliver({ event })).toEqual({ status: 202, body: 'seen' });
    await post({ channel: 'C7', thread_ts: '100.1' });
    expect(slack.replies('C7', '100.1')).toHaveLength(1);
    await slack.deliver(Buffer.from('{"a/'), { retryNum: 2, timestampSeconds: 5 });
    expect(received[1]).toMatchObject({
      raw: '{"a/',
      headers: { 'x-slack-retry-num': '2', 'x-slack-request-timestamp': '5' },
    });
  });

  test('what people do to channels and messages is announced', async () => {
    const { slack, say, post } = await setup({ echoes: false });
    const parent = say();
    const reply = say({ threadTs: parent.ts });
    const { received } = await listen(slack);
    slack.addChannel({ id: 'G1', kind: 'group', member: false });
    await slack.deleteMessage('C1', parent.ts).settled;
    await slack.deleteMessage('C1', reply.ts).settled;
    await slack.inviteBot('G1').settled;
    await slack.renameChannel('G1', 'new').settled;
    await slack.changeChannelId('G1', 'C5').settled;
    expect([await errorOf(post({ channel: 'G1' })), await errorOf(post({ channel: 'C5' }))]).toEqual([
      'channel_not_found',
      'ok',
    ]);
    await slack.archiveChannel('C1').settled;
    await slack.deleteChannel('C1').settled;
    expect(received.map(({ event }) => event)).toMatchObject([
      { subtype: 'message_changed', message: { subtype: 'tombstone', ts: parent.ts } },
      { subtype: 'message_deleted', deleted_ts: reply.ts },
      { type: 'member_joined_channel', user: 'UBOT' },
      { type: 'group_rename', channel: { id: 'G1', name: 'new' } },
      { type: 'channel_id_changed', old_channel_id: 'G1', new_channel_id: 'C5' },
      { type: 'channel_archive', channel: 'C1' },
      { type: 'channel_deleted', channel: 'C1' },
    ]);
  });
});

describe('posting', () => {
  test('a post is kept as sent, and a repeat is a second post', async () => {
    const { slack, post, say } = await setup();
    const heard = [];
    slack.onPost((message) => heard.push(message));
    const sent = { thread_ts: say().ts, username: 'Atlas', icon_emoji: ':a:', unfurl_links: false, metadata };
    await post(sent);
    await post(sent);
    const expected = { ...sent, text: 'hi', format: 'markdown' };
    expect(slack.replies('C1', sent.thread_ts)).toMatchObject([expected, expected]);
    expect(heard).toEqual(slack.replies('C1', sent.thread_ts));
    expect(slack.replies('C1')).toEqual([]);
  });

  test.each([
    ['ok', { markdown_text: 'a'.repeat(12_000) }],
    ['msg_too_long', { markdown_text: 'a'.repeat(12_001) }],
    ['msg_too_long', { markdown_text: '字'.repeat(4_001) }, { lengthUnit: 'bytes' }],
    ['msg_blocks_too_long', { markdown_text: 'a'.repeat(101) }, { blocksCeiling: 100 }],
    ['markdown_text_conflict', { text: 'hi' }],
    ['no_text', { markdown_text: '' }],
    ['invalid_blocks', { markdown_text: undefined, blocks: Array(51).fill({ type: 'divider' }) }],
    ['invalid_metadata_schema', { metadata: { event_type: 'a' } }],
    ['metadata_too_large', { metadata }, { metadataLimitBytes: 10 }],
    ['channel_not_found', { channel: 'C404' }],
    ['channel_not_found', { channel: 'HIDDEN' }],
    ['not_in_channel', { channel: 'OTHER' }],
    ['ok', { channel: 'OTHER' }, { extraScopes: ['chat:write.public'] }],
    ['is_archived', { channel: 'OLD' }],
    ['invalid_auth', { token: 'xoxb-wrong' }],
    ['missing_scope', {}, { withheldScopes: ['chat:write'] }],
  ])('post %# gives %s', async (outcome, args, switches = {}) => {
    const { slack, post } = await setup({ switches });
    slack.addChannel({ id: 'HIDDEN', kind: 'group', member: false });
    slack.addChannel({ id: 'OTHER', member: false });
    slack.addChannel({ id: 'OLD', archived: true });
    expect(await errorOf(post(args))).toBe(outcome);
    expect(slack.calls).toMatchObject([{ method: 'chat.postMessage', outcome }]);
  });

  test('long text is truncated and becomes several messages', async () => {
    const { slack, post } = await setup();
    const { ts } = await post({ markdown_text: undefined, text: 'a'.repeat(41_000), metadata });
    const messages = slack.replies('C1');
    expect(texts(messages)).toEqual(Array(10).fill('a'.repeat(4_000)));
    expect(messages.filter((message) => message.metadata)).toEqual([messages[0]]);
    expect(ts).toBe(messages[9].ts);
  });

  test('a reply to a deleted message lands in the channel', async () => {
    const { slack, post, say } = await setup();
    const { ts } = say();
    slack.deleteMessage('C1', ts);
    expect((await post({ thread_ts: ts })).message.thread_ts).toBeUndefined();
    expect(slack.replies('C1')).toHaveLength(1);
  });

  test('a user id reaches the DM, and an ephemeral needs its reader in the channel', async () => {
    const { slack, client, post } = await setup();
    expect((await post({ channel: 'U1' })).channel).toBe((await client.conversations.open({ users: 'U1' })).channel.id);
    const whisper = (user) => errorOf(client.chat.postEphemeral({ channel: 'C1', user, text: 'psst' }));
    expect([await whisper('U1'), await whisper('U2')]).toEqual(['ok', 'user_not_in_channel']);
    expect(slack.ephemerals).toMatchObject([{ channel: 'C1', user: 'U1', text: 'psst' }]);
  });
});

describe('reading', () => {
  test('replies are paged oldest first under their parent, and history newest first without them', async () => {
    const { client, say } = await setup();
    const { ts } = say({ text: 'parent' });
    const [a, , c] = ['a', 'b', 'c'].map((text) => say({ text, threadTs: ts }).ts);
    say({ text: 'later' });
    const pages = async (method, args) => {
      const found = [];
      for await (const page of client.paginate(method, { channel: 'C1', ...args }))
        found.push(texts(page.messages).join());
      return found;
    };
    const replies = (args) => pages('conversations.replies', { ts, ...args });
    expect(await replies({ limit: 2 })).toEqual(['parent,a,b', 'parent,c']);
    expect(await replies({ oldest: a, latest: c })).toEqual(['parent,b']);
    expect(await replies({ oldest: a, latest: c, inclusive: true })).toEqual(['parent,a,b,c']);
    expect(await replies({ ts: a })).toEqual(['a']);
    expect(await errorOf(replies({ ts: '1.1' }))).toBe('thread_not_found');
    expect(await pages('conversations.history', { limit: 1 })).toEqual(['later', 'parent']);
  });

  test('a metadata payload is read only on request, and a post can show late', async () => {
    const { slack, client, post } = await setup();
    await post({ metadata });
    const read = async (args) => (await client.conversations.history({ channel: 'C1', ...args })).messages;
    expect((await read())[0].metadata).toEqual({ event_type: 'reply' });
    expect((await read({ include_all_metadata: true }))[0].metadata).toEqual(metadata);
    slack.switches.readLagMs = 600_000;
    expect(await read()).toEqual([]);
  });

  test('the bot and people can be looked up, within the granted scopes', async () => {
    const { slack, client } = await setup();
    expect(await client.auth.test()).toMatchObject({ user_id: 'UBOT', bot_id: 'BBOT', team_id: 'T1' });
    expect((await client.users.lookupByEmail({ email: 'Ana@example.com' })).user.id).toBe('U1');
    expect(await errorOf(client.users.lookupByEmail({ email: 'bo@example.com' }))).toBe('users_not_found');
    slack.switches.withheldScopes.push('users:read.email');
    const { user, response_metadata } = await client.users.info({ user: 'U1' });
    expect(user.profile).toEqual({ real_name: 'ana', display_name: 'ana', team: 'T1' });
    expect(response_metadata.scopes).toContain('users:read');
    expect(response_metadata.scopes).not.toContain('users:read.email');
  });

  test('a download gives the bytes, a redirect or a sign-in page', async () => {
    const { slack, client, say } = await setup();
    say({ files: [{ name: 'my deck.pdf', mimetype: 'application/pdf', bytes: Buffer.from('%PDF') }] });
    const { messages } = await client.conversations.history({ channel: 'C1' });
    const { file } = await client.files.info({ file: messages[0].files[0].id });
    const get = async (url, token = slack.botToken) => {
      const response = await fetch(url, { headers: { authorization: `Bearer ${token}` }, redirect: 'manual' });
      return `${response.status} ${response.headers.get('location') ?? (await response.text())}`;
    };
    expect(await get(file.url_private)).toBe('200 %PDF');
    expect(await get(file.url_private, 'wrong')).toMatch(/^200 .*Sign in/);
    slack.switches.urlPrivateRedirectsTo = '/elsewhere';
    expect([await get(file.url_private), await get(file.url_private_download)]).toEqual(['302 /elsewhere', '200 %PDF']);
    slack.switches.downloadsShowSignIn = true;
    expect(await get(file.url_private_download)).toMatch(/^200 .*Sign in/);
  });
});

describe('provisioning', () => {
  test('a channel is created, filled, renamed, found and archived', async () => {
    const { slack, client } = await setup();
    const { conversations } = client;
    const { id: channel } = (await conversations.create({ name: 'desk' })).channel;
    expect(await errorOf(conversations.invite({ channel, users: 'U1,U404' }))).toBe('user_not_found');
    await conversations.invite({ channel, users: 'U1,U404', force: true });
    expect(await errorOf(conversations.invite({ channel, users: 'U1' }))).toBe('already_in_channel');
    expect((await conversations.members({ channel })).members).toEqual(['UBOT', 'U1']);
    expect(await errorOf(conversations.setTopic({ channel, topic: 'a'.repeat(251) }))).toBe('too_long');
    await conversations.setTopic({ channel, topic: 'Ask here' });
    await conversations.rename({ channel, name: 'help' });
    const cursor = (await conversations.list({ limit: 1 })).response_metadata.next_cursor;
    expect((await conversations.list({ cursor })).channels).toMatchObject([{ id: channel, creator: 'UBOT' }]);
    await conversations.archive({ channel });
    expect(await errorOf(conversations.archive({ channel }))).toBe('already_archived');
    expect(await errorOf(conversations.join({ channel }))).toBe('is_archived');
    expect(slack.channels()[1]).toMatchObject({ name: 'help', topic: 'Ask here', archived: true, members: ['U1'] });
  });

  test.each([
    ['invalid_name_required', ''],
    ['invalid_name_maxlength', 'a'.repeat(81)],
    ['invalid_name_specials', 'Desk'],
    ['invalid_name_punctuation', '--'],
    ['name_taken', 'secret'],
    ['restricted_action', 'desk', { channelCreationRestricted: true }],
  ])('creating can fail with %s', async (error, name, switches = {}) => {
    const { slack, client } = await setup({ switches });
    slack.addChannel({ id: 'G1', name: 'secret', kind: 'group', member: false });
    expect(await errorOf(client.conversations.create({ name }))).toBe(error);
    expect((await client.conversations.list({ types: 'private_channel' })).channels).toEqual([]);
  });

  test('the bot can join a public channel', async () => {
    const { slack, client } = await setup();
    slack.addChannel({ id: 'C2', member: false });
    await client.conversations.join({ channel: 'C2' });
    expect((await client.conversations.info({ channel: 'C2' })).channel.is_member).toBe(true);
  });
});

describe('rate limits', () => {
  test('a burst holds back only its own channel', async () => {
    const { slack, post } = await setup({ rateLimits: true, speed: 0.01, switches: { postBurst: 2 } });
    slack.addChannel({ id: 'C2' });
    await post();
    await post();
    await expect(post()).rejects.toMatchObject({ retryAfter: expect.any(Number) });
    await post({ channel: 'C2' });
    expect(slack.calls.map((call) => call.outcome)).toEqual(['ok', 'ok', 'http_429', 'ok']);
  });

  test('restricted history gives one short page a minute', async () => {
    const { client, say } = await setup({ rateLimits: true, switches: { restrictedHistory: true } });
    for (let count = 0; count < 20; count++) say();
    expect((await client.conversations.history({ channel: 'C1' })).messages).toHaveLength(15);
    expect(await errorOf(client.conversations.history({ channel: 'C1' }))).toBe('WebAPIRateLimitedError');
  });

  test.each([
    [1, 30],
    [10, 3],
    [1000, 1],
  ])('at speed %i, waiting the %i s of Retry-After is enough', (speed, seconds) => {
    const limiter = new RateLimiter(speed);
    const admit = (nowMs) => limiter.admit([{ key: 'a', perMinute: 2 }], nowMs);
    expect([admit(0), admit(0), admit(0), admit(seconds * 1000)]).toEqual([0, 0, seconds, 0]);
  });
});

describe('faults', () => {
  test.each([
    [{ kind: 'accept-and-drop' }, 'WebAPIRequestError', 1],
    [{ kind: 'accept-and-500' }, 500, 1],
    [{ kind: 'drop' }, 'WebAPIRequestError', 0],
    [{ kind: 'status', status: 503 }, 503, 0],
    [{ kind: 'status', status: 429, retryAfterSeconds: 10 }, 'WebAPIRateLimitedError', 0],
    [{ kind: 'error', error: 'ratelimited' }, 'ratelimited', 0],
    [{ kind: 'error', error: 'internal_error', accept: true }, 'internal_error', 1],
    [{ kind: 'not-json' }, expect.stringContaining('<html>'), 0],
    [{ kind: 'delay', ms: 5 }, 'ok', 1],
    [{ kind: 'delay', ms: 5, accept: true }, 'ok', 1],
  ])('%j strikes once', async (fault, heard, posts) => {
    const { slack, post } = await setup();
    slack.inject({ method: 'chat.postMessage', fault });
    expect(await errorOf(post())).toEqual(heard);
    expect(slack.replies('C1')).toHaveLength(posts);
    expect(await errorOf(post())).toBe('ok');
  });

  test('a hung call has taken effect, and ends when Slack goes offline', async () => {
    const { slack, post } = await setup();
    slack.inject({ method: 'chat.postMessage', fault: { kind: 'accept-and-hang' } });
    const hung = errorOf(post());
    await new Promise((resolve) => slack.onPost(resolve));
    await slack.goOffline();
    expect(await hung).toBe('WebAPIRequestError');
    await expect(post()).rejects.toMatchObject({ cause: { cause: { code: 'ECONNREFUSED' } } });
    await slack.goOnline();
    await post();
    expect(slack.replies('C1')).toHaveLength(2);
  });

  test('a fault can pick its calls, and be removed', async () => {
    const { slack, post } = await setup();
    const when = (args) => args.markdown_text === 'bad';
    const remove = slack.inject({ method: 'chat.postMessage', times: Infinity, when, fault: { kind: 'drop' } });
    for (const markdown_text of ['bad', 'good', 'bad']) await errorOf(post({ markdown_text }));
    remove();
    await post({ markdown_text: 'bad' });
    expect(slack.calls.map((call) => call.outcome)).toEqual(['dropped', 'ok', 'dropped', 'ok']);
  });
});
