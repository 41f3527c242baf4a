import { SigningKey } from '@onedoor/testing/gchat/keys';
import { THE_OTHER_WAY } from '@onedoor/testing/gchat/switches';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { EVE, PUBLIC_URL, SHARED, SPACE, shareWithGchat } from './support/gchat.ts';
import { ANN, BOB } from './support/onedoor.ts';
import { messagesOf, withLog } from './support/stored.ts';

const AGENT = `export default async ({ text, artifact }) => {
  if (text !== 'report') return 'You said: ' + text;
  await artifact({ name: 'report.csv', data: 'a,b\\n1,2\\n' });
  await artifact({ name: 'chart.png', data: 'not really a picture' });
  return 'Report attached';
};`;

const shared = shareWithGchat(
  { ...THE_OTHER_WAY, pubsub: 'push' },
  {
    files: { 'echo.mjs': AGENT },
    config: {
      slack: undefined,
      catchUp: true,
      agents: {
        echo: { owner: ANN, module: './echo.mjs', default: true, listen: [{ room: '#general', keywords: ['outage'] }] },
        payroll: { name: 'Payroll', owner: BOB, module: './echo.mjs', access: [BOB], channel: true },
      },
    },
  },
);

const countRuns = async () => (await shared.current.rows('runs')).length;
const stored = () => withLog(shared.current.stores.natsUrl, async (log) => (await messagesOf(log, 'COMMANDS')).join());

/** An add-on's mention that the simulator does not send by itself. */
function mentionPayload(text) {
  const { world, events } = shared.current.gchat;
  const [space, person] = [world.space(SPACE), world.person(ANN)];
  const fields = { sender: { name: person.name, type: 'HUMAN' }, text: `@Onedoor ${text}`, argumentText: ` ${text}` };
  const message = world.addMessage(space, fields);
  // Or a catch-up could read it, and let it in by another way.
  space.messages.pop();
  return { message, payload: events.payloadOf({ type: 'MESSAGE', space, person, message }) };
}

test('a token that is expired, unsigned, forged, wrongly addressed or of another project gets 401 and no command', async () => {
  const onedoor = shared.current;
  const { events } = onedoor.gchat;
  const { message, payload } = mentionPayload('let me in');
  const classic = { type: 'MESSAGE', ...payload.chat.messagePayload, user: payload.chat.user };
  const pushed = { message: { data: Buffer.from(JSON.stringify(payload)).toString('base64') } };
  const refused = [
    [payload, undefined],
    [payload, 'not-a-jwt'],
    [payload, events.token('add-on', { email: 'service-222@gcp-sa-gsuiteaddons.iam.gserviceaccount.com' })],
    [payload, events.token('add-on', { aud: 'https://other.example.com/gchat/events' })],
    [payload, events.token('add-on', { aud: undefined })],
    [payload, events.token('add-on', { iss: 'https://other.example.com' })],
    [payload, events.token('add-on', { email_verified: false })],
    [payload, events.token('add-on', { exp: Math.floor(Date.now() / 1000) - 60 })],
    [payload, events.token('add-on', {}, { alg: 'none' }).replace(/[^.]+$/, '')],
    [payload, new SigningKey().sign(events.claimsOf('add-on'), { kid: onedoor.gchat.api.googleKeys[0].id })],
    [payload, events.token('project-number')],
    [classic, events.token('project-number', { aud: '222' })],
    [classic, events.token('url')],
    [pushed, events.token('push', { email: 'other@other-project.iam.gserviceaccount.com' })],
    [pushed, events.token('add-on')],
  ];
  for (const [body, token] of refused) expect((await events.post(body, token)).status, token).toBe(401);
  expect(await stored()).not.toContain('let me in');
  await waitFor(() =>
    /audience is .*other\.example\.com.*onedoor\.example\.com\/gchat\/events.* was expected/.test(onedoor.output),
  );
  onedoor.secrets.push(...refused.slice(2).map(([, token]) => token.split('.')[1]));

  for (const [body, kind] of [
    [payload, 'add-on'],
    [classic, 'project-number'],
    [pushed, 'push'],
  ])
    expect((await events.post(body, events.token(kind))).status).toBe(200);
  await onedoor.settle();
  expect(await onedoor.gchat.answers(message.thread.name)).toEqual(['You said: let me in']);

  onedoor.gchat.api.googleKeys.unshift(new SigningKey());
  expect((await events.post(payload, events.token('add-on'))).status).toBe(200);
});

test('being added, and an event of an unknown kind, are acknowledged and start no run, but only with a token', async () => {
  const { events, world } = shared.current.gchat;
  const before = await countRuns();
  const added = events.payloadOf({ type: 'ADDED_TO_SPACE', space: world.space(SPACE), person: world.person(ANN) });
  for (const body of [added, { chat: { user: added.chat.user, novelPayload: {} } }]) {
    expect((await events.post(body, undefined)).status).toBe(401);
    expect((await events.post(body, events.token('add-on'))).status).toBe(200);
  }
  await shared.current.settle();
  expect(await countRuns()).toBe(before);
  expect(events.notResponding).toBe(0);
});

test('each mention in a thread is answered there once, though it comes by two paths, and its link explains it', async () => {
  const onedoor = shared.current;
  const { gchat } = onedoor;
  const thread = await gchat.mention('**Done** *soon* ~~old~~ [the doc](https://example.com/a)');
  await gchat.mention('🙂 <chat-user data-user="users/all"> again', { thread });
  await onedoor.settle();
  expect(await gchat.answers(thread)).toEqual([
    'You said: **Done** *soon* ~~old~~ [the doc](https://example.com/a)',
    'You said: 🙂 @\u2060all again',
  ]);
  const posts = gchat.callsTo('messages.create').filter(({ body }) => body.thread?.name === thread);
  expect(posts.map(({ query, body }) => [query.messageReplyOption, body.markupSyntax])).toEqual(
    Array(2).fill(['REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD', 'MARKUP_SYNTAX_MARKDOWN']),
  );
  const id = thread.split('/').at(-1);
  expect((await onedoor.cli(['why', `https://chat.google.com/room/S1/${id}/${id}?cls=10`])).stdout).toMatch(
    /Received[\s\S]*Delivered/,
  );
});

test('files go out as a card of links, with images inline and no upload', async () => {
  const onedoor = shared.current;
  const { gchat } = onedoor;
  const thread = await gchat.mention('report');
  await onedoor.settle();
  const [reply, ...more] = gchat.replies(SPACE, thread);
  expect([reply.text, more]).toEqual([expect.stringContaining('Report attached'), []]);
  const [file, picture] = reply.cardsV2[0].card.sections[0].widgets;
  const [{ text, onClick }] = file.buttonList.buttons;
  expect(text).toBe('report.csv');
  expect(await (await fetch(onClick.openLink.url.replace(PUBLIC_URL, onedoor.url))).text()).toBe('a,b\n1,2\n');
  expect(picture.image.imageUrl).toContain('/chart.png?token=');
  expect(gchat.callsTo('media.upload')).toEqual([]);
  expect((await onedoor.rows('runs')).at(-1).status).toBe('completed');
});

test('a slash command is answered to its sender alone, and an outsider is refused privately', async () => {
  const { gchat } = shared.current;
  await gchat.actions.command({ space: SPACE, user: ANN }, '/onedoor', 'agents');
  expect(gchat.events.answers.at(-1).hostAppDataAction.chatDataAction.createMessageAction.message).toMatchObject({
    text: expect.stringContaining('`echo`'),
    privateMessageViewer: { name: 'users/1' },
  });

  await gchat.subscribed(SHARED);
  const thread = await gchat.mention('hello', { space: SHARED, user: EVE });
  await shared.current.settle();
  expect(gchat.replies(SHARED, thread)).toMatchObject([{ privateMessageViewer: { name: 'users/3' } }]);
});

test("an agent's space has its owner as manager, who is known there without ever mentioning the app", async () => {
  const { gchat } = shared.current;
  const space = await waitFor(() => [...gchat.world.spaces.values()].find(({ madeByApp }) => madeByApp));
  expect(await gchat.answers('', 1, space.name)).toEqual([expect.stringContaining('This is my room')]);
  expect([space.displayName, [...space.members]]).toEqual([
    'agent-Payroll',
    [['users/2', { role: 'ROLE_MANAGER', state: 'JOINED' }]],
  ]);
  await gchat.subscribed(space.name);
  expect(await gchat.answers(await gchat.say('how much?', { space: space.name, user: BOB }))).toEqual([
    'You said: how much?',
  ]);
});

test('a subscription delivers batches, and what is said while it is suspended or expired is answered afterwards', async () => {
  const { gchat } = shared.current;
  const threads = await gchat.actions.sayAtOnce({ space: SPACE, user: BOB }, ['outage one', 'lunch?', 'outage two']);
  for (const how of ['suspended', 'expired']) {
    const tell = gchat.actions.lapse(SPACE, how);
    const { thread, acknowledged } = gchat.actions.say({ space: SPACE, user: ANN, text: `outage while ${how}` });
    expect(await acknowledged).toBe(false);
    await tell();
    await gchat.answers(thread);
    threads.push(thread);
  }
  await shared.current.settle();
  expect(threads.map((thread) => gchat.replies(SPACE, thread).length)).toEqual([1, 0, 1, 1, 1]);
  expect(gchat.callsTo('subscriptions.reactivate')).toHaveLength(1);
});

test('a mention that adds the app is answered, and its subscription is renewed until the app is removed', async () => {
  const { gchat } = shared.current;
  gchat.world.options.subscriptionLifeMs = 3000;
  const { name: space } = gchat.world.addSpace({ displayName: 'New', members: ['users/1'], hasApp: false });
  const earlier = gchat.actions.say({ space, user: ANN, text: '@Onedoor before you came' }).thread;
  await waitFor(() => Date.now() > Date.parse(gchat.world.spaces.get(space).messages[0].createTime));
  expect(await gchat.answers(await gchat.actions.addApp({ space, user: ANN }, '@Onedoor welcome'))).toEqual([
    'You said: welcome',
  ]);
  await gchat.subscribed(space);
  const { name, expiresAtMs } = gchat.world.subscriptionTo(space);
  gchat.world.options.subscriptionLifeMs = 3600_000;
  await waitFor(() => gchat.world.subscriptions.get(name).expiresAtMs > expiresAtMs);
  expect(gchat.replies(space, earlier)).toEqual([]);

  await gchat.actions.removeApp({ space, user: ANN });
  await waitFor(() => !gchat.world.subscriptionTo(space));
});

test('erasing a person deletes their sealed name and address', async () => {
  const onedoor = shared.current;
  const sealed = () => withLog(onedoor.stores.natsUrl, (log) => log.secrets.names('gchat'));
  await onedoor.gchat.answers(await onedoor.gchat.mention('hello', { user: BOB }));
  const before = await sealed();
  expect((await onedoor.cli(['erase', '--person', BOB])).code).toBe(0);
  const after = await sealed();
  expect(before.filter((name) => !after.includes(name) && !name.startsWith('seen-'))).toEqual([
    expect.stringMatching(/^email-/),
    'person-2',
  ]);
});
