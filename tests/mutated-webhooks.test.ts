import { commandsOf, formatOf, readPayload } from '@onedoor/gchat';
import { translatePayload } from '@onedoor/slack';
import { fuzzing } from '@onedoor/testing/fuzzing';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { shareWithGchat } from './support/gchat.ts';
import { answerOf } from './support/memory-performers.ts';
import { definitionsOf, MemorySystem } from './support/memory-system.ts';
import { mutantsOf, mutate } from './support/mutations.ts';
import { ANN } from './support/onedoor.ts';
import { samplePayloads, withAddressesAt } from './support/sample-payloads.ts';
import { postSigned } from './support/slack-controls.ts';
import { postWebhook } from './support/webhooks.ts';

const secret = 'a-secret-for-the-webhook';
const BODY = 'trigger.output.body';
const config = {
  agents: { echo: { owner: ANN, module: './echo.mjs', access: 'anyone', listen: [{ room: 'C1', bots: ['Alerts'] }] } },
  workflows: {
    escalate: {
      owner: ANN,
      trigger: { message: { keywords: 'outage' } },
      steps: [{ post: { to: 'origin', text: 'Noted: {{ trigger.output.text | truncate: 200 }}' } }],
    },
    report: {
      owner: ANN,
      trigger: { webhook: { secret } },
      steps: [
        { filter: `${BODY}.items[0].price != 7` },
        { agent: { agent: 'echo', message: `{{ ${BODY} }}`, conversationKey: `{{ ${BODY}.key }}` } },
        { post: { to: { slack: `{{ ${BODY}.room }}` }, text: `{{ ${BODY}.title | truncate: 200 }}` } },
      ],
    },
  },
};

let samples;
beforeAll(async () => {
  samples = await samplePayloads();
});
const mutantsFrom = (source) => mutantsOf(Object.keys(samples).filter((name) => name.startsWith(source)));
const textOf = ({ name, mutations }, origin = 'http://127.0.0.1') =>
  mutate(withAddressesAt(origin, samples[name]), mutations);
const nestedList = (depth) => '['.repeat(depth) + ']'.repeat(depth);

describe('through the translators and the rules', () => {
  const definitions = definitionsOf({ ...config, limits: { runsPerPersonPerMinute: 1000 } });
  const directory = { self: () => 'users/9', noteSelf() {}, note() {}, isOutsider: () => false };
  const TRANSLATORS = {
    slack: (payload, nowMs) => [translatePayload(payload, nowMs)],
    gchat: async (payload) =>
      (await Promise.all(readPayload(payload).map((news) => commandsOf(news, directory)))).flat(),
  };

  test.each(Object.keys(TRANSLATORS))('whatever %s sends is decided, and holds up nothing after it', (platform) =>
    fc.assert(
      fc.asyncProperty(
        fc.array(mutantsFrom(platform), { minLength: 1, maxLength: 40, size: 'max' }),
        async (mutants) => {
          const system = new MemorySystem(definitions);
          for (const [index, mutant] of mutants.entries()) {
            // A key of its own, or only the first mutant of each message would be decided.
            for (const { to, command } of await TRANSLATORS[platform](JSON.parse(textOf(mutant)), system.nowMs))
              system.send(to, { key: `${index} ${command.key}`, body: command.body });
          }
          system.settle();

          const { coordinator, 'channel-provisioner': provisioner } = system.services;
          const rooms = provisioner.rows('joined_rooms');
          expect(rooms.filter(({ changedAtMs }) => changedAtMs > system.nowMs)).toEqual([]);
          const [room, sender] = platform === 'slack' ? ['C1', 'UANN'] : ['spaces/S1', 'users/1'];
          const mention = {
            place: { platform, room },
            sender,
            messageId: 'last',
            sentAtMs: system.nowMs,
            addressee: 'us',
          };
          const body = { type: 'message.receive', ...mention, outsider: false, direct: false, content: { text: 'hi' } };
          system.send('coordinator', { body });
          system.settle();
          const { runId } = coordinator.rows('runs').find(({ to }) => to?.thread === 'last');
          expect([...system.messages.values()].map(({ text }) => text)).toContain(answerOf(runId));
          expect({}.polluted).toBeUndefined();
        },
      ),
      fuzzing(25),
    ),
  );

  test('news of a room that is dated in the future does not override what comes after it', () => {
    const system = new MemorySystem(definitions);
    const hear = (type, seconds) => {
      const event = { type, channel: 'C1', user: 'UBOT', event_ts: `${seconds}.0` };
      const { to, command } = translatePayload({ event, authorizations: [{ user_id: 'UBOT' }] }, system.nowMs);
      system.send(to, command);
      system.settle();
    };
    hear('channel_left', 999_999_999_999);
    hear('member_joined_channel', Math.ceil(system.nowMs / 1000));
    expect(system.services['channel-provisioner'].rows('joined_rooms')).toContainEqual(
      expect.objectContaining({ room: 'C1', joined: true }),
    );
  });

  test('a click whose parameter is nested too deeply to digest is recorded as ignored', async () => {
    const common = { parameters: { action: JSON.parse(nestedList(30_000)) } };
    const click = { type: 'CARD_CLICKED', space: { name: 'spaces/S1' }, user: { name: 'users/1' }, common };
    expect(await TRANSLATORS.gchat(click)).toMatchObject([{ command: { body: { type: 'input.ignore' } } }]);
  });

  test.each(['spaces/S1/threads/', `spaces/S1/threads/${'x'.repeat(230)}`])(
    'a command in a thread with an unusable name is answered outside it (%#)',
    async (name) => {
      const payload = {
        type: 'APP_COMMAND',
        space: { name: 'spaces/S1' },
        user: { name: 'users/1' },
        thread: { name },
      };
      const [{ command }] = await TRANSLATORS.gchat(payload);
      expect(command.body).toMatchObject({ type: 'chat.enquire', place: { thread: undefined } });
    },
  );
});

describe('a running system', () => {
  const shared = shareWithGchat({ connection: 'http', pubsub: 'push' }, { config, secrets: [secret] });

  test('takes signed mutants of every kind, stays up, and goes on answering', async () => {
    const onedoor = shared.current;
    const { slack, gchat } = onedoor;
    const hook = (text) => postWebhook(onedoor, 'report', { id: crypto.randomUUID(), text, secret });
    const SENDERS = {
      slack: (text, { type }) =>
        postSigned(slack, type === 'block_actions' ? new URLSearchParams({ payload: text }) : text),
      gchat(text) {
        const format = formatOf(JSON.parse(text));
        return gchat.events.post(text, gchat.events.token(format === 'classic' ? gchat.section.audience : format));
      },
      webhook: hook,
    };
    for (const [source, send] of Object.entries(SENDERS)) {
      const sendOne = async (mutant) => {
        const { status, body } = await send(textOf(mutant, new URL(slack.apiUrl).origin), samples[mutant.name]);
        const isTaken = source === 'webhook' ? status === 202 || body.detail.includes('nested') : status === 200;
        expect(isTaken, `${status} for ${JSON.stringify(mutant)}`).toBe(true);
      };
      const mutants = fc.sample(mutantsFrom(source), fuzzing(source === 'webhook' ? 20 : 60));
      while (mutants.length > 0) await Promise.all(mutants.splice(0, 20).map(sendOne));
    }
    const depths = await Promise.all([200, 201, 2000, 30_000].map((depth) => hook(nestedList(depth))));
    expect(depths.map(({ status }) => status)).toEqual([202, 400, 400, 400]);

    expect(await onedoor.replies(await onedoor.mention('still there?'))).toEqual(['You said: still there?']);
    expect(await gchat.answers(await gchat.mention('and here?'))).toEqual(['You said: and here?']);
    expect((await fetch(`${onedoor.url}/readyz`)).status).toBe(200);
    expect(await onedoor.events('input.rejected')).toEqual([]);
    expect(onedoor.output).not.toMatch(/down:|cannot be decided/);
  });
});
