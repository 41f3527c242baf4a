import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { shareOnedoor } from './support/onedoor.ts';
import { serve } from './support/services.ts';
import { buttonsOf, click, slash } from './support/slack-controls.ts';
import { withLog } from './support/stored.ts';

const CAREFUL_ECHO = `export default async ({ text, approve }) =>
  text !== 'delete it' || (await approve('delete', {})) ? 'You said: ' + text : 'Left alone.';`;
const shared = shareOnedoor({
  config: { catchUp: true },
  files: { 'echo.mjs': CAREFUL_ECHO },
  slack: { socketMode: true, speed: 60 },
});

const health = async () => (await (await fetch(`${shared.current.url}/healthz`)).json()).services['ingress-slack'];
const connection = () => withLog(shared.current.stores.natsUrl, (log) => log.connections.get('slack'));

async function expectOneAnswer(text) {
  const { mention, replies, settle } = shared.current;
  const threadTs = await mention(text);
  await settle();
  expect(await replies(threadTs)).toEqual([`You said: ${text}`]);
}

/** Slack tries this one once, so only a catch-up can find it. */
function mentionIntoTheVoid(ts) {
  const event = { type: 'message', channel: 'C1', user: 'UANN', ts, text: '<@UBOT> unheard' };
  return expect(shared.current.slack.deliver({ type: 'event_callback', event })).rejects.toThrow('No acknowledgement');
}

test('a click decides an approval, and a slash command is answered with its acknowledgement', async () => {
  const onedoor = shared.current;
  await waitFor(async () => (await health()) === 'up');
  const threadTs = await onedoor.mention('delete it');
  const card = await waitFor(() => onedoor.slack.replies('C1', threadTs).find((one) => buttonsOf(one).length > 0));
  await click(onedoor, card, 'UANN');
  expect(await onedoor.replies(threadTs, 2)).toContain('You said: delete it');
  expect(await slash(onedoor, 'agents')).toEqual({
    response_type: 'ephemeral',
    text: expect.stringContaining('`echo`'),
  });
});

test('a deaf socket, and one that Slack retires, is replaced, and is reported down until the hello', async () => {
  const { sockets } = shared.current.slack;
  await expectOneAnswer('at first');
  const unheardTs = (Date.now() / 1000).toFixed(6);
  const endings = {
    deaf() {
      sockets.deafen();
      return mentionIntoTheVoid(unheardTs);
    },
    warning: () => sockets.sendFrame({ type: 'disconnect', reason: 'warning' }),
    refresh: () => sockets.sendFrame({ type: 'disconnect', reason: 'refresh_requested' }),
  };
  for (const [name, end] of Object.entries(endings)) {
    const before = sockets.opened;
    sockets.holdHello(true);
    await end();
    await waitFor(() => sockets.opened > before);
    expect(await health()).toMatch(/^down/);
    await expect.poll(connection).toMatchObject({ via: 'socket', up: false, cause: expect.any(String) });
    // A socket that is only being retired still delivers.
    if (name !== 'deaf') await shared.current.replies(await shared.current.mention('meanwhile'));

    sockets.holdHello(false);
    await waitFor(async () => (await health()) === 'up' && sockets.open === 1);
    await expectOneAnswer(`after ${name}`);
  }
  expect(await shared.current.replies(unheardTs)).toEqual(['You said: unheard']);
  expect(await connection()).toMatchObject({ via: 'socket', up: true });
  expect(shared.current.output).not.toContain('connections for this app');
});

test('it outlasts a refused token, a cut connection and frames that it cannot read', async () => {
  const { slack } = shared.current;
  for (const frame of ['null', '{', { type: 'events_api' }]) slack.sockets.sendFrame(frame);
  const accept = slack.inject({
    method: 'apps.connections.open',
    times: Infinity,
    fault: { kind: 'error', error: 'invalid_auth' },
  });
  slack.sockets.cutAll();
  await waitFor(async () => (await health()).includes('slack.appToken'));
  accept();
  await waitFor(async () => (await health()) === 'up');
  await expectOneAnswer('back again');
});

test('an event is acknowledged only once it is stored', async () => {
  const { slack, replies, settle, stores } = shared.current;
  const limit = (maxBytes) =>
    withLog(stores.natsUrl, (log) => log.manager.streams.update('COMMANDS', { max_msg_size: maxBytes }));
  const said = [];
  await limit(10);
  let acknowledgements = 0;
  for (const unconfirmed of [false, true]) {
    Object.assign(slack.switches, { retriesKeepEnvelopeId: unconfirmed, acceptsAcksOnAnySocket: unconfirmed });
    const { ts, acknowledged } = slack.say({ channel: 'C1', user: 'UANN', text: '<@UBOT> keep this' });
    said.push({ ts, acknowledged: acknowledged.finally(() => acknowledgements++) });
  }
  await waitFor(async () => (await health()).includes('a write failed'));
  expect(acknowledgements).toBe(0);

  await limit(-1);
  expect(await Promise.all(said.map(({ acknowledged }) => acknowledged))).toEqual([true, true]);
  await settle();
  for (const { ts } of said) expect(await replies(ts)).toEqual(['You said: keep this']);
});

test('a stop closes the socket, and a second deployment is warned of with the count', async () => {
  const onedoor = shared.current;
  const { sockets } = onedoor.slack;
  for (let restarts = 0; restarts < 3; restarts++) {
    const second = await serve(onedoor, 'ingress-slack');
    await waitFor(() => second.process.stdout.concat(second.process.stderr).includes('reports 2 connections'));
    expect(await second.process.stop()).toBe(0);
    await waitFor(() => sockets.open === 1);
  }
  await onedoor.process.stop();
  await waitFor(() => sockets.open === 0);
  expect(sockets.closedCleanly).toBeGreaterThanOrEqual(4);
  expect(await connection()).toMatchObject({ up: false, cause: 'its ingress has stopped' });
});
