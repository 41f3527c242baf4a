import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { text as readText } from 'node:stream/consumers';
import { LoopbackServer } from '@onedoor/testing/slack/loopback-server';
import { startSlackSimulator } from '@onedoor/testing/slack/simulator';
import { DM, SPACE, startGchat } from './gchat.ts';
import { ANN } from './onedoor.ts';
import { hasRecordedPayloads, recorded, recordedNames } from './recorded.ts';
import { clickOn, fieldsOfSlash } from './slack-controls.ts';

const RECORDED_GCHAT = new URL('../../../shared/platforms/gchat-payloads/', import.meta.url);

/** The bodies that a simulator sends while `act` runs. */
async function sentDuring(act) {
  const [server, bodies] = [new LoopbackServer(), []];
  server.http.on('request', async (request, response) => {
    bodies.push(JSON.parse(await readText(request)));
    response.end('{}');
  });
  await server.start();
  await act(server.origin).finally(() => server.stop());
  return bodies;
}

async function actInSlack(eventsUrl) {
  const slack = await startSlackSimulator();
  slack.eventsUrl = eventsUrl;
  slack.addChannel({ id: 'C1', members: ['UANN'] });
  slack.addChannel({ id: 'C7', name: 'other' });
  slack.addChannel({ id: 'D1', kind: 'im', members: ['UANN'] });
  const first = slack.say({ channel: 'C1', user: 'UANN', text: '<@UBOT> hello <#C7>' });
  await first.settled;
  const files = [{ name: 'a.txt', mimetype: 'text/plain', bytes: Buffer.from('a') }];
  await slack.say({ channel: 'C1', user: 'UANN', text: 'outage', threadTs: first.ts, files }).settled;
  await slack.say({ channel: 'D1', user: 'UANN', text: 'status' }).settled;
  await slack.renameChannel('C7', 'renamed').settled;
  await slack.changeChannelId('C7', 'C8').settled;
  await slack.archiveChannel('C8').settled;
  await slack.close();
}

async function actInGchat(deliverTo) {
  const { world, events, actions, close } = await startGchat({ connection: 'http', pubsub: 'push' });
  events.deliverTo = deliverTo;
  const where = { space: SPACE, user: ANN };
  const [space, person] = [world.space(SPACE), world.person(ANN)];
  for (const format of ['classic', 'add-on']) {
    world.options.format = format;
    const { message, acknowledged } = actions.say({
      ...where,
      text: '@Onedoor hi',
      files: [{ name: 'a', type: 'text/plain' }],
    });
    await acknowledged;
    await actions.say({ space: DM, user: ANN, text: 'outage' }).acknowledged;
    await actions.command(where, '/onedoor', 'agents');
    await events.interact({
      type: 'CARD_CLICKED',
      space,
      person,
      message,
      parameters: { action: 'deny', approvalId: 'apr_1' },
    });
    await actions.removeApp(where);
    await actions.addApp(where);
    await events.topic.publish(
      { messages: [{ message }] },
      { 'ce-type': 'google.workspace.chat.message.v1.batchCreated' },
    );
  }
  await close();
}

const event = (fields) => ({
  ...{ type: 'event_callback', team_id: 'T1', event_id: `Ev-${fields.type}`, event_time: 1 },
  authorizations: [{ team_id: 'T1', user_id: 'UBOT', is_bot: true }],
  event: fields,
});
const list = {
  type: 'rich_text_list',
  style: 'ordered',
  indent: 1,
  offset: 1,
  elements: [{ type: 'text', text: 'a', style: {} }],
};
const alert = { type: 'message', channel: 'C1', ts: '1.1', bot_id: 'B2', username: 'Alerts', blocks: [list] };
/** What the simulator has no action for. */
const MORE_FROM_SLACK = [
  clickOn({ channel: 'C1', ts: '1.1' }, 'UANN', { action_id: 'onedoor.approve', value: 'apr_1' }),
  fieldsOfSlash('agents', 'UANN'),
  event({ ...alert, attachments: [{ fields: [{ title: 'p99', value: 2 }] }] }),
  event({ type: 'agent_session_stopped', channel: 'C1', thread_ts: '1.1', user: 'UANN' }),
  event({ type: 'channel_left', channel: 'C7', event_ts: '1.1' }),
  event({ type: 'tokens_revoked', tokens: { bot: ['UBOT'] } }),
];

function recordedInGchat() {
  const names = existsSync(RECORDED_GCHAT) ? readdirSync(RECORDED_GCHAT).filter((name) => name.endsWith('.json')) : [];
  return names.map((name) => JSON.parse(readFileSync(new URL(name, RECORDED_GCHAT), 'utf8')));
}

function withDataDecoded(payload) {
  const { data } = payload.message ?? {};
  return data
    ? { ...payload, message: { ...payload.message, data: JSON.parse(Buffer.from(data, 'base64').toString()) } }
    : payload;
}

/** Payloads of every kind, by a name that begins with their source. */
export async function samplePayloads() {
  const bySource = {
    slack: [
      ...(await sentDuring(actInSlack)),
      ...MORE_FROM_SLACK,
      ...(hasRecordedPayloads ? recordedNames().map(recorded) : []),
    ],
    gchat: [...(await sentDuring(actInGchat)), ...recordedInGchat()].map(withDataDecoded),
    webhook: [{ room: 'C1', key: 'k', title: 'Sales', items: [{ price: 1 }] }],
  };
  return Object.fromEntries(
    Object.entries(bySource).flatMap(([source, all]) => all.map((one, index) => [`${source} ${index}`, one])),
  );
}

/** A run fetches the files that a message names, so every address must lead to the simulator. */
export function withAddressesAt(origin, payload) {
  return JSON.parse(JSON.stringify(payload).replace(/\w+:\/\/[^/"\\|>\s]*\/?/g, `${origin}/`));
}
