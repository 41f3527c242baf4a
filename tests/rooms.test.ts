import { waitFor } from '@onedoor/testing/wait-for';
import { describe, expect, test } from 'vitest';
import { ANN, BOB, shareOnedoor, startOnedoor } from './support/onedoor.ts';
import { asApplication } from './support/rooms.ts';

const module = './echo.mjs';

describe('with Slack connected', () => {
  const shared = shareOnedoor({
    files: { 'echo.mjs': "export default ({ text, history, agent }) => [agent.id, text, history.length].join(' ');" },
    config: {
      agents: { atlas: { name: 'North Fork: Q&A Desk', owner: ANN, module, channel: true } },
      types: {
        closed: { module, channel: { name: '{{ name }}' } },
        open: { module, channel: { name: 'open-{{ id }}', visibility: 'public' } },
        many: { module, channel: { create: 'on-request' } },
      },
    },
  });
  const { api, birth, roomOf, roomWhen, settledIn } = asApplication(() => shared.current, 'closed,open,many');
  const named = (prefix) => shared.current.slack.channels().filter(({ name }) => name?.startsWith(prefix));
  const creates = (name) =>
    shared.current.slack.calls.filter(({ method, args }) => method === 'conversations.create' && args.name === name);

  test('an agent in the config gets a private room with its owner in it, where it answers with no mention', async () => {
    const { replies, say, slack } = shared.current;
    const room = await waitFor(() => named('agent-north-fork-q-a-desk')[0]);
    expect(await replies(undefined, 1, room.id)).toEqual([expect.stringContaining('This is my room')]);
    expect(named('agent-')).toMatchObject([
      { kind: 'group', members: ['UBOT', 'UANN'], topic: expect.stringContaining('Q&amp;A Desk') },
    ]);
    expect(slack.replies(room.id)[0].username).toBe('North Fork: Q&A Desk');
    expect(await replies(await say('hello', { channel: room.id }), 1, room.id)).toEqual(['atlas hello 0']);
  });

  test('birth is idempotent, and a change invites a new operator without a second introduction', async () => {
    const { slack, settle } = shared.current;
    const room = await settledIn('twice', 'open');
    expect([room.kind, (await birth('twice', 'open')).status]).toEqual(['channel', 200]);
    expect((await birth('twice', 'open', { operators: [BOB], data: { customer: 7 } })).body).toMatchObject({
      data: { customer: 7 },
    });
    await waitFor(() => named('open-twice')[0].members.includes('UBOB'));
    await settle();
    expect([creates('open-twice').length, slack.replies(room.id).length]).toEqual([1, 1]);
  });

  test.each([
    ['Bad%20Id', { type: 'open', owner: ANN }, 400, 'lower-case'],
    ['fine', { type: 'open' }, 400, 'owner'],
    ['fine', { type: 'open', owner: 'ann' }, 400, 'email'],
    ['fine', { type: 'unknown', owner: ANN }, 400, 'no agent type'],
    ['atlas', { type: 'open', owner: ANN }, 409, 'another id'],
  ])('PUT %s with %j is refused, and creates nothing', async (id, body, status, cause) => {
    const before = await shared.current.rows('agents');
    expect(await api('PUT', `/agents/${id}`, body)).toMatchObject({
      status,
      body: { detail: expect.stringContaining(cause) },
    });
    expect(await shared.current.rows('agents')).toEqual(before);
  });

  test('agents of one name, a very long name, and a name that someone else holds each get a room of their own', async () => {
    const { slack } = shared.current;
    slack.addChannel({ id: 'CTHEIRS', name: 'same', creator: 'UBOB' });
    slack.addChannel({ id: 'GHIDDEN', name: 'same-2', kind: 'group', member: false });
    const rooms = await Promise.all([
      ...['one', 'two'].map((id) => settledIn(id, 'closed', { name: 'Same' })),
      settledIn('long', 'closed', { name: 'x'.repeat(120) }),
    ]);
    expect(rooms.map(({ name }) => name).sort()).toEqual(['same-3', 'same-4', 'x'.repeat(80)]);
  });

  test('a room whose creation lost its answer is found by paging the list, and not made twice', async () => {
    const { slack } = shared.current;
    for (let index = 0; index < 1200; index++)
      slack.addChannel({ id: `CFILL${index}`, name: `filler-${index}`, member: false });
    slack.inject({ method: 'conversations.create', fault: { kind: 'accept-and-drop' } });
    const room = await settledIn('lost', 'open');
    expect(named('open-lost').map(({ id }) => id)).toEqual([room.id]);
    expect(slack.calls.some(({ method, args }) => method === 'conversations.list' && args.cursor)).toBe(true);
  });

  test('a refusal shows with its fix, does not stop the agent, and is retried by itself', async () => {
    const { slack, cli } = shared.current;
    slack.switches.channelCreationRestricted = true;
    expect((await birth('policy', 'open')).status).toBe(201);
    expect((await roomWhen('policy', 'blocked')).problem).toContain('A Slack admin can allow it');
    expect((await cli(['rooms', 'list'])).stdout).toMatch(/policy .*blocked .*A Slack admin/);
    expect((await api('POST', '/runs', { agent: 'policy', message: 'hi' })).body.response).toBe('policy hi 0');
    slack.switches.channelCreationRestricted = false;
    expect(await roomWhen('policy', 'ready')).toMatchObject({ problem: null });
  });

  test('a private room with nobody to invite is not made until there is someone', async () => {
    await birth('nobody', 'closed', { owner: 'absent@example.com' });
    expect((await roomWhen('nobody', 'blocked')).problem).toContain('no account for absent@example.com');
    expect(creates('nobody')).toEqual([]);
    await settledIn('nobody', 'closed', { owner: 'absent@example.com', operators: [BOB] });
    await waitFor(async () => (await roomOf('nobody')).problem?.includes('absent@example.com could not be invited'));
  });

  test('a rename and a new id are followed, and the sessions in the room go on', async () => {
    const { slack, say, replies } = shared.current;
    const { id } = await settledIn('moving', 'closed');
    const threadTs = await say('before', { channel: id });
    await replies(threadTs, 1, id);
    await slack.renameChannel(id, 'moved-on').acknowledged;
    await slack.changeChannelId(id, 'CMOVED').acknowledged;
    await shared.current.settle();
    await waitFor(async () => (await shared.current.events('route.moved')).length > 0);
    expect(await roomOf('moving')).toMatchObject({ id: 'CMOVED', name: 'moved-on', state: 'ready' });
    await say('after', { channel: 'CMOVED', threadTs });
    expect(await replies(threadTs, 2, 'CMOVED')).toEqual(['moving before 0', 'moving after 2']);
  });

  test.each(['archived', 'deleted'])(
    'a room that a person %s is reported, and replaced only on request',
    async (state) => {
      const { slack, settle } = shared.current;
      const { id } = await settledIn(state, 'open');
      slack[state === 'archived' ? 'archiveChannel' : 'deleteChannel'](id);
      expect((await roomWhen(state, state)).problem).toContain(`onedoor rooms create ${state}`);
      await birth(state, 'open', { name: 'Changed' });
      await settle();
      expect(creates(`open-${state}`)).toHaveLength(1);
      expect((await api('POST', `/agents/${state}/room`)).status).toBe(202);
      expect((await roomWhen(state, 'ready')).id).not.toBe(id);
    },
  );

  test('a type can make rooms on request only, and an admin can bind one that exists, to one agent', async () => {
    const { slack, cli, say, replies } = shared.current;
    slack.addChannel({ id: 'COLD', name: 'old-room', member: false });
    await Promise.all(['asks', 'binds', 'rival'].map((id) => birth(id, 'many')));
    await api('POST', '/agents/asks/room');
    await roomWhen('asks', 'ready');
    expect(await roomOf('binds')).toBeUndefined();

    expect((await api('POST', '/agents/binds/room', { existing: '#old-room' })).status).toBe(403);
    await cli(['rooms', 'bind', 'binds', '#old-room']);
    await replies(undefined, 1, 'COLD');
    expect(await replies(await say('hi', { channel: 'COLD' }), 1, 'COLD')).toEqual(['binds hi 0']);
    await cli(['rooms', 'bind', 'rival', 'COLD']);
    expect((await roomWhen('rival', 'blocked')).problem).toContain('belongs to the agent binds');

    // It is not ours to archive.
    await api('DELETE', '/agents/binds');
    await waitFor(async () => (await roomOf('binds')) === undefined);
    expect(named('old-room')).toMatchObject([{ archived: false }]);
  });

  test('retiring archives the room, and the agent stays retired', async () => {
    await settledIn('done', 'open');
    expect((await api('DELETE', '/agents/done')).body).toMatchObject({ state: 'retired', enabled: false });
    expect(await roomWhen('done', 'archived')).toMatchObject({ problem: null });
    expect(named('open-done')).toMatchObject([{ archived: true }]);
    expect((await birth('done', 'open')).status).toBe(409);
    expect((await api('POST', '/runs', { agent: 'done', message: 'hi' })).status).toBe(409);
    expect((await shared.current.cli(['agents', 'list'])).stdout).toMatch(/done .*retired/);
  });

  test("a key's default agent is never one that is retired", async () => {
    for (const id of ['old-one', 'new-one']) await birth(id, 'many', { owner: 'cy@example.com' });
    await api('DELETE', '/agents/old-one');
    expect(await shared.current.run({ message: 'hi' }, { as: 'cy@example.com' })).toMatchObject({ agent: 'new-one' });
  });
});

test('agents that were born before Slack was connected, or before their type had rooms, get theirs', async () => {
  const types = { early: { module, channel: true }, late: { module } };
  const onedoor = await startOnedoor({ config: { slack: undefined, types } });
  const { birth, roomOf, roomWhen } = asApplication(() => onedoor, 'early,late');
  await Promise.all([birth('first', 'early'), birth('second', 'late')]);
  await onedoor.configure({ types });
  await roomWhen('first', 'ready');
  expect(await roomOf('second')).toBeUndefined();
  await onedoor.configure({ types: { ...types, late: { module, channel: true } } });
  await roomWhen('second', 'ready');
});
