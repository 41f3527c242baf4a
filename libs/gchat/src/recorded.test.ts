import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { CoordinatorCommand, ProvisionerCommand } from '@onedoor/contracts';
import { describe, expect, test } from 'vitest';
import { readPayload, readPublished } from './payloads.ts';
import { translate } from './translate.ts';

const FOLDER = new URL('../../../../shared/platforms/gchat-payloads/', import.meta.url);
if (!existsSync(FOLDER)) console.warn('Skipping the tests of recorded Google Chat payloads: ../shared is absent.');

const said = (room, text, more) => ({
  type: 'message.receive',
  place: { room, thread: undefined },
  addressee: 'us',
  direct: false,
  content: { text },
  ...more,
});
const ignored = (reason) => ({ type: 'input.ignore', reason: expect.stringContaining(reason) });
const observed = (room, kind) => ({ type: 'room.observe', room, change: { kind } });
const followUp = said('', 'Who are you?', {
  place: { room: 'spaces/AAQAO1heGsE', thread: 'QCiv1HErQkk' },
  addressee: 'unstated',
  sender: 'users/100000000000000000001',
});

const EXPECTED = {
  'addon-added-by-mention-1-added': [observed('spaces/AAQAKk9wRt4', 'joined')],
  'addon-added-by-mention-2-message': [said('spaces/AAQAKk9wRt4', '')],
  'addon-app-command-slash': [{ type: 'chat.enquire', topic: 'progress', place: { thread: undefined } }],
  'addon-button-clicked-form-via-pubsub': [ignored('not a button of ours')],
  'addon-button-clicked-http': [ignored('not a button of ours')],
  'addon-message-dm-via-pubsub': [said('spaces/AAAAtestSpace', 'Another test message.', { direct: true })],
  'addon-message-mention-full': [
    said('spaces/AAQAJ9CXYcg', 'Hello', { sentAtMs: Date.parse('2025-12-23T02:54:05.755Z') }),
  ],
  'addon-message-mention-with-argument-text': [
    said('spaces/AAQAO1heGsE', 'AI What is love?', { messageId: 'QCiv1HErQkk' }),
  ],
  'addon-removed-from-space-handwritten': [observed('spaces/AAQAXbGkY1s', 'left')],
  'classic-added-to-space-dm': [ignored('joined a direct message')],
  'classic-added-to-space-with-message-handwritten': [
    observed('spaces/AAQAXbGkY1s', 'joined'),
    said('spaces/AAQAXbGkY1s', 'what changed in the deploy?'),
  ],
  'classic-app-command-quick-handwritten': [{ type: 'chat.enquire', topic: '' }],
  'classic-card-clicked-button': [ignored('not a button of ours')],
  'classic-card-clicked-onchange': [ignored('not a button of ours')],
  'classic-message-handwritten': [said('spaces/AAQAXbGkY1s', 'what changed in the deploy overlay?')],
  'classic-slash-command-handwritten': [{ type: 'chat.enquire', topic: 'stream' }],
  'events-data-message-created': [followUp],
  'events-data-reaction-created': [ignored('reaction.v1.created')],
  'pubsub-push-message-created-full': [followUp],
  'pubsub-push-reaction-created': [ignored('reaction.v1.created')],
};

function translated(name, change = (_payload) => {}) {
  const payload = JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), 'utf8'));
  change(payload);
  // These files hold only the data of a subscription's event.
  const resource = /^events-data-(\w+)/.exec(name)?.[1];
  const attributes = { 'ce-type': `google.workspace.chat.${resource}.v1.created` };
  const data = Buffer.from(JSON.stringify(payload)).toString('base64');
  const news = resource ? readPublished({ data, attributes }) : readPayload(payload);
  return news.flatMap((one) => translate(one, { nowMs: 1, self: undefined, outsider: false }));
}

describe.skipIf(!existsSync(FOLDER))('recorded payloads', () => {
  test('each gives the right commands, or the reason for none, and keeps no token', () => {
    const names = readdirSync(FOLDER).flatMap((name) => (name.endsWith('.json') ? name.slice(0, -5) : []));
    expect(names.sort()).toEqual(Object.keys(EXPECTED).sort());
    for (const name of names) {
      const made = translated(name);
      expect(
        made.map(({ command }) => command.body),
        name,
      ).toMatchObject(EXPECTED[name]);
      for (const { to, command } of made)
        (to === 'coordinator' ? CoordinatorCommand : ProvisionerCommand).parse(command.body);
      expect(JSON.stringify(made)).not.toContain('PLACEHOLDER');
    }
  });

  test('a recorded click on our own button is a decision by the person who clicked, in either format', () => {
    const parameters = { action: 'deny', approvalId: 'apr_1' };
    const click = { type: 'chat.click', approvalId: 'apr_1', granted: false, sender: expect.stringMatching(/01$/) };
    const addOn = translated('addon-button-clicked-http', (payload) =>
      Object.assign(payload.commonEventObject, { parameters }),
    );
    const classic = translated('classic-card-clicked-button', (payload) =>
      Object.assign(payload.common, { parameters }),
    );
    expect([...addOn, ...classic].map(({ command }) => command.body)).toMatchObject([click, click]);
  });
});
