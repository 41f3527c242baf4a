import { startSlackSimulator } from '@onedoor/testing/slack/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { shareOnedoor } from './support/onedoor.ts';

const URL_BASE = 'https://onedoor.example.com';
const shared = shareOnedoor({
  config: {
    url: URL_BASE,
    slack: {
      clientId: '1111.2222',
      clientSecret: '${SLACK_CLIENT_SECRET}',
      signingSecret: '${SLACK_SIGNING_SECRET}',
      apiUrl: '${SLACK_API_URL}',
    },
  },
  secrets: ['xoxb-second'],
});
let second;
const links = {};

beforeAll(async () => {
  const { slack, cli } = shared.current;
  const identity = { teamId: 'T2', botToken: 'xoxb-second', botUserId: 'UBOT2', botId: 'BBOT2' };
  second = await startSlackSimulator({ beside: slack, identity });
  second.eventsUrl = slack.eventsUrl;
  second.addChannel({ id: 'C9' });
  await Promise.all(
    ['T1', 'T2'].map(async (id) => (links[id] = (await cli(['slack', 'install', id.toLowerCase()])).stdout.trim())),
  );
});
afterAll(() => second.close());

const visit = (address) => fetch(address.replace(URL_BASE, shared.current.url), { redirect: 'manual' });
const outcomeOf = async (response) => [response.status, await response.text()];
async function install(link, workspace, allows = true) {
  const page = (await visit(link)).headers.get('location');
  return outcomeOf(await visit(workspace.authorize(page, allows)));
}
async function mentionSecond(text) {
  const { ts, acknowledged } = second.say({ channel: 'C9', user: 'UZOE', text: `<@UBOT2> ${text}` });
  await acknowledged;
  await shared.current.settle();
  return second.replies('C9', ts).map((reply) => reply.text);
}
const removal = (event, seconds) => ({ type: 'event_callback', team_id: 'T2', event_time: seconds, event });

test('only a workspace that an admin approved can install, or be answered', async () => {
  const { slack, events } = shared.current;
  const noLink = [403, expect.stringContaining('onedoor slack install')];
  for (const address of [links.T1.split('?')[0], links.T1.replace('=T1', '=T2'), `${URL_BASE}/slack/oauth?code=1`])
    expect(await outcomeOf(await visit(address))).toEqual(noLink);

  expect(await install(links.T1, second)).toEqual([403, expect.stringContaining('for the workspace T1')]);
  expect(slack.calls.at(-1)).toMatchObject({ method: 'apps.uninstall', outcome: 'ok' });
  for (const deniedInstallGivesError of [true, false]) {
    Object.assign(second.switches, { deniedInstallGivesError });
    expect(await install(links.T2, second, false)).toEqual([403, expect.stringContaining('cancelled')]);
  }
  expect(await mentionSecond('anyone there?')).toEqual([]);
  expect((await events('input.ignored')).map(({ reason }) => reason)).toContainEqual(
    expect.stringContaining('approved'),
  );
});

test('each workspace is answered with its own token, after a restart too', async () => {
  const onedoor = shared.current;
  expect(await install(links.T1, onedoor.slack)).toEqual([200, expect.stringContaining('Installed')]);
  expect(await install(links.T2, second)).toEqual([200, expect.stringContaining('Installed')]);
  expect(await mentionSecond('two')).toEqual(['You said: two']);
  await onedoor.restart('SIGKILL');
  expect(await onedoor.replies(await onedoor.mention('one'))).toEqual(['You said: one']);
  expect(await mentionSecond('two again')).toEqual(['You said: two again']);
  expect(await onedoor.rows('joined_rooms')).toMatchObject([
    { room: 'C1', workspace: 'T1', joined: true },
    { room: 'C9', workspace: 'T2', joined: true },
  ]);
});

test('an uninstall deletes that token alone, unless it is news from before the install', async () => {
  const { slack, cli, rows, mention, replies } = shared.current;
  const now = Math.floor(Date.now() / 1000);
  await slack.deliver(removal({ type: 'app_uninstalled' }, now - 3600));
  await slack.deliver(removal({ type: 'tokens_revoked', tokens: { oauth: ['UZOE'] } }, now));
  expect(await mentionSecond('still in')).toEqual(['You said: still in']);

  await slack.deliver(removal({ type: 'tokens_revoked', tokens: { bot: ['UBOT2'] } }, now));
  await waitFor(async () => (await rows('joined_rooms')).some(({ room, joined }) => room === 'C9' && !joined));
  expect(await mentionSecond('gone')).toEqual([]);
  expect(await replies(await mention('unharmed'))).toEqual(['You said: unharmed']);

  await waitFor(() => Date.now() > (now + 1) * 1000);
  expect(await outcomeOf(await visit(links.T2))).toEqual([403, expect.stringContaining('has been used')]);
  await install((await cli(['slack', 'install', 'T2'])).stdout.trim(), second);
  expect(await mentionSecond('back')).toEqual(['You said: back']);
  expect(await cli(['slack', 'uninstall', 'T2'])).toMatchObject({ code: 0 });
  expect(slack.app.worldOf(second.botToken)).toBeUndefined();
  expect((await cli(['slack', 'workspaces'])).stdout.match(/^T\d/gm)).toEqual(['T1']);
});
