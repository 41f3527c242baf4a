import { createHash } from 'node:crypto';
import { startGchatSimulator } from '@onedoor/testing/gchat/simulator';
import { ONE_WAY, THE_OTHER_WAY } from '@onedoor/testing/gchat/switches';
import { ACCOUNT } from '@onedoor/testing/gchat/world';
import { waitFor } from '@onedoor/testing/wait-for';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectApp, createGchatPlatform } from './gchat-platform.ts';
import { withoutMentions } from './inert.ts';
import { probe } from './probes.ts';
import { createTransport } from './transport.ts';

const [ANN, BOB] = ['ann@example.com', 'bob@example.com'];
const { signal } = new AbortController();
const postOf = (id, text, to = {}) => ({
  id,
  text,
  format: 'markdown',
  to: { platform: 'gchat', room: 'spaces/S', ...to },
});

async function start(options) {
  const simulator = await startGchatSimulator(options);
  onTestFinished(simulator.close);
  const { world, api } = simulator;
  world.people.set('users/1', { name: 'users/1', displayName: 'Ann', email: ANN });
  world.people.set('users/2', { name: 'users/2', displayName: 'Bob', email: BOB });
  world.people.set('users/3', { name: 'users/3', displayName: 'Eve', email: 'eve@example.org', external: true });
  world.addSpace({ name: 'spaces/S', displayName: 'General', members: ['users/1', 'users/2'] });
  world.addSpace({ name: 'spaces/X', displayName: 'Shared', members: ['users/3'], externalUserAllowed: true });
  world.addSpace({ name: 'spaces/D', spaceType: 'DIRECT_MESSAGE', members: ['users/1'] });
  const values = new Map();
  const store = {
    get: async (_scope, name) => values.get(name),
    set: async (_scope, name, value) => void values.set(name, value),
    sign: (purpose, text) =>
      createHash('sha256')
        .update(purpose + text)
        .digest('base64url'),
  };
  const account = { email: ACCOUNT, key: api.accountKey.privatePem };
  const settings = { ...simulator.section, account, domains: ['example.com'], people: [BOB] };
  const connect = [settings, store, () => 'https://onedoor.example.com'];
  return {
    ...simulator,
    settings,
    connect,
    platform: createGchatPlatform(...connect),
    directory: connectApp(...connect).directory,
  };
}

describe.each([
  ['one way', ONE_WAY],
  ['the other way', THE_OTHER_WAY],
])('with what is unconfirmed %s', (_name, switches) => {
  test('a repeated post is one message, a revoked token is replaced, and what cannot be posted says why', async () => {
    const { platform, api, actions, replies, directory } = await start(switches);
    const first = await platform.post(postOf('a', 'one'), Infinity);
    api.tokens.clear();
    expect(await platform.post(postOf('a', 'one'), Infinity)).toMatchObject({ kind: 'sent' });
    expect(await platform.replace(postOf('b', '**two**'), first.messageId)).toMatchObject({ kind: 'sent' });
    expect(replies('spaces/S')).toMatchObject([{ text: '**two**', markupSyntax: 'MARKUP_SYNTAX_MARKDOWN' }]);
    expect((await platform.post(postOf('c', 'late'), 0)).kind).toBe('not-sent');
    expect((await platform.post(postOf('d', 'x'.repeat(33_000)), Infinity)).kind).toMatch(/too-long|bad-content/);
    expect((await platform.post(postOf('e', 'x', { room: 'spaces/Gone' }), Infinity)).kind).toBe('refused');

    const toAnn = postOf('f', 'psst', { room: `mailto:${ANN}` });
    expect((await platform.post(toAnn, Infinity)).cause).toContain(`Ask ${ANN} to write to the app`);
    await directory.note({ name: 'users/1', email: ANN }, 'spaces/D');
    expect(await platform.post(toAnn, Infinity)).toMatchObject({ kind: 'sent', room: 'spaces/D' });
    const [thread] = await actions.sayAtOnce({ space: 'spaces/D', user: ANN }, ['hello']);
    const threaded = postOf('g', 'hi', { room: 'spaces/D', thread: thread.split('/').at(-1) });
    expect((await platform.post(threaded, Infinity)).kind).toBe('sent');
    expect(replies('spaces/D', switches.threadsInDirectMessages ? thread : undefined).at(-1).text).toBe('hi');
  });

  test("a space is made once, is never mistaken for someone else's, and is found again by name", async () => {
    const { platform, world, api } = await start({
      ...switches,
      creationRaisesAdded: false,
      autoAccept: switches === ONE_WAY,
    });
    const { rooms } = platform;
    const wish = { topic: 'long '.repeat(50) };
    api.inject({ method: 'spaces.create', fault: { kind: 'accept-and-drop' } });
    expect((await rooms.create('agent-a', wish, signal)).kind).toBe('failed');
    const { room } = await rooms.create('agent-a', wish, signal);
    expect([...world.spaces.values()].filter(({ madeByApp }) => madeByApp).map(({ name }) => name)).toEqual([room]);
    expect(await rooms.create('General', wish, signal)).toEqual({ kind: 'taken' });

    for (let times = 0; times < 2; times++) {
      const invited = await rooms.invite(room, [ANN, 'nobody@example.com', BOB], signal, ANN);
      expect(invited).toMatchObject({ people: [ANN, BOB], problem: expect.stringContaining('nobody@example.com') });
    }
    expect([...world.space(room).members.values()].map(({ role }) => role)).toEqual(['ROLE_MANAGER', 'ROLE_MEMBER']);
    expect(await rooms.archive(room, signal)).toEqual({ kind: 'done' });
    expect(world.space(room).spaceDetails.description).toContain('retired');
    expect((await rooms.create('agent-a', wish, signal)).room).toBe(room);
    world.spaces.delete(room);
    expect(await rooms.setTopic(room, 'new', signal)).toEqual({ kind: 'lost', how: 'deleted' });
    expect((await rooms.create('agent-a', wish, signal)).room).not.toBe(room);

    expect(await rooms.locate('#general', ANN, signal)).toMatchObject({ room: 'spaces/S' });
    expect((await rooms.locate('#shared', ANN, signal)).kind).toBe('refused');
  });

  test('a sender with no address is placed by their space, and known if the config names them', async () => {
    const { platform, directory, actions, world, settings } = await start(switches);
    expect(await directory.isOutsider({ name: 'users/2' }, 'spaces/S')).toBe(false);
    expect(await directory.isOutsider({ name: 'users/3' }, 'spaces/X')).toBe(true);
    await actions.sayAtOnce({ space: 'spaces/S', user: BOB }, ['one', 'two', 'three']);
    expect(await platform.read({ room: '#general', limit: 2 }, signal)).toMatchObject({
      messages: [{ content: { text: 'two' }, author: { references: ['@2'] } }, { content: { text: 'three' } }],
      complete: false,
    });
    expect(await platform.person('2')).toEqual({ name: 'Bob', email: BOB });
    await expect(platform.download({ name: 'plan', id: 'x' })).rejects.toThrow('Google Drive');

    world.options.approved = false;
    expect((await probe(settings)).approvals.hearing).toContain('must approve the scope chat.app.messages.readonly');
  });
});

test("previews and their final text stay within a space's quota", async () => {
  const { platform, api, replies } = await start({ quotas: true });
  const preview = (text) => ({ ...postOf('p', text), tools: [] });
  const { messageId } = await platform.previews.open(preview('a'), Infinity);
  await waitFor(async () => (await platform.previews.update(preview('a b'), messageId)).kind === 'sent');
  expect((await platform.replace(postOf('final', 'a b c'), messageId)).kind).toBe('sent');
  expect(api.calls.filter(({ status }) => status === 429)).toEqual([]);
  expect(await platform.post(postOf('next', 'd'), Infinity)).toEqual({ kind: 'rate-limited', retryAfterMs: 1000 });
  expect(replies('spaces/S').map(({ text }) => text)).toEqual(['a b c']);
});

test("the app's own id is stored as it was last learnt, even if it was that before", async () => {
  const { directory, connect } = await start();
  for (const user of ['users/8', 'users/9', 'users/8']) await directory.noteSelf(user);
  expect(await connectApp(...connect).directory.self()).toBe('users/8');
});

test('the client reaches no origin but the one that it was given', async () => {
  const [ours, other] = [await start(), await start()];
  const transport = createTransport(ours.section.apiUrl, { get: async () => 'token', forget() {} });
  await expect(transport.request({ method: 'GET', url: `${other.section.apiUrl}/v1/spaces` })).rejects.toThrow(
    'addressed outside',
  );
  expect(other.api.calls).toEqual([]);
});

test('no spelling of a mention stays live, and other text is left alone', () => {
  const mentions = [
    '<USERS/1>',
    '&lt;users/all>',
    '<users\\/all>',
    '&#x3C;chat-user data-email="a@example.com">',
    '<ch&#97;t-user>',
    '<chat-user\ndata-user=users/all>',
  ];
  for (const mention of mentions) expect(withoutMentions(mention)).toMatch(/^(@|<|&lt;|&#x3C;)\u2060/);
  const harmless = '> noted\n\nif (a<b&&c<user) return <div>users/all</div>';
  expect(withoutMentions(harmless)).toBe(harmless);
});
