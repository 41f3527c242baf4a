import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { startOnedoor } from './support/onedoor.ts';
import { hasRecordedPayloads, recorded, recordedNames } from './support/recorded.ts';
import { withLog } from './support/stored.ts';

const message = (fields) => ({ type: 'message.receive', ...fields });
const none = (reason) => ({ type: 'input.ignore', reason: expect.stringMatching(reason) });
const change = (fields) => ({ type: 'room.observe', change: fields });

const EXPECTED = {
  'mention-pair-message': message({ addressee: 'us', place: { room: 'C00FAKECHAN1' } }),
  'mention-pair-app-mention': message({ addressee: 'us', messageId: '1766458026.240809' }),
  'message-thread-reply': message({ addressee: 'unstated', place: { thread: '1766458026.240809' } }),
  'message-im': message({ direct: true, content: { text: 'hello hello' } }),
  'message-pasted-table': message({ content: { text: expect.stringContaining('|') } }),
  'app-mention-with-file': message({ addressee: 'us', content: { files: [{ id: expect.any(String) }] } }),
  'message-file-share': message({ content: { files: [{ id: expect.any(String) }] } }),
  'message-thread-broadcast': message({ place: { thread: expect.any(String) } }),
  'inner-message-me-message': message({ direct: false }),
  'socket-events-api-envelope': message({ addressee: 'us', place: { workspace: 'T111' }, content: { text: 'hey' } }),
  'message-bot-message-subtype': message({ bot: {} }),
  'message-slack-connect': none(/bot's post/),
  'message-own-bot-echo': none(/bot's post/),
  'message-changed-by-bot': none(/message_changed/),
  'inner-message-changed-tombstone': none(/message_changed/),
  'inner-message-changed-assistant-app-thread': none(/message_changed/),
  'message-deleted': none(/message_deleted/),
  'inner-message-channel-join': none(/channel_join/),
  'app-mention-slack-connect-trimmed': none(/no usable/),
  'message-org-wide-install': none(/Organisation-wide/),
  'app-uninstalled-org': none(/Organisation-wide/),
  'tokens-revoked': none(/not the bot's/),
  'member-joined-channel': { ...change({ kind: 'joined' }), workspace: 'T00FAKE00AA' },
  'inner-channel-rename': change({ kind: 'renamed' }),
  'inner-channel-id-changed': change({ kind: 'moved' }),
  'block-actions-button-in-thread': none(/not a button or command of ours/),
  'view-submission': none(/not a button or command of ours/),
  'slash-command-form-fields': { type: 'chat.enquire', topic: 'some arguments here' },
};
/** Each belongs to one transport, and calls for no command. */
const HANDSHAKES = ['url-verification', 'socket-hello'];

/** Addresses lead to the simulator, since a run fetches the files that a message names. */
function bodyOf(name, { apiUrl }) {
  const local = JSON.stringify(recorded(name)).replace(/https:\/\/[\w.-]+/g, new URL(apiUrl).origin);
  const payload = JSON.parse(local);
  // Several recordings share an id, and would count as retries of each other.
  if (payload.event_id) payload.event_id = `Ev-${name}`;
  if (name.startsWith('slash-')) return new URLSearchParams(payload).toString();
  if (/^(block-actions|view-)/.test(name)) return new URLSearchParams({ payload: JSON.stringify(payload) }).toString();
  return JSON.stringify(name.startsWith('socket-') ? payload.payload : payload);
}

test.skipIf(!hasRecordedPayloads)(
  'every recorded payload gives its command, or a recorded reason for none, over HTTP and over a socket',
  async () => {
    expect(recordedNames().sort()).toEqual([...Object.keys(EXPECTED), ...HANDSHAKES].sort());
    const { slack, url, stores, events, settle } = await startOnedoor({
      slack: { socketMode: true, echoes: false },
      config: {
        slack: {
          botToken: '${SLACK_BOT_TOKEN}',
          appToken: '${SLACK_APP_TOKEN}',
          signingSecret: '${SLACK_SIGNING_SECRET}',
          apiUrl: '${SLACK_API_URL}',
        },
      },
    });
    function overHttp(body) {
      const timestamp = String(Math.floor(Date.now() / 1000));
      const digest = createHmac('sha256', slack.signingSecret).update(`v0:${timestamp}:${body}`).digest('hex');
      const headers = {
        'content-type': body.startsWith('{') ? 'application/json' : 'application/x-www-form-urlencoded',
        'x-slack-request-timestamp': timestamp,
        'x-slack-signature': `v0=${digest}`,
      };
      return fetch(`${url}/slack/events`, { method: 'POST', headers, body });
    }

    expect(await (await overHttp(bodyOf('url-verification', slack))).text()).toBe(
      recorded('url-verification').challenge,
    );
    const check = await fetch(`${url}/slack/events`, { method: 'POST', body: new URLSearchParams({ ssl_check: '1' }) });
    expect(check.status).toBe(200);
    slack.sockets.sendFrame(recorded('socket-hello'));

    await withLog(stores.natsUrl, async (log) => {
      const lastSequence = async () => (await log.manager.streams.info('COMMANDS')).state.last_seq;
      for (const [name, expected] of Object.entries(EXPECTED)) {
        for (const send of [(body) => slack.deliver(body), overHttp]) {
          const before = await lastSequence();
          expect((await send(bodyOf(name, slack))).status, name).toBe(200);
          const bodies = [];
          for (let seq = await lastSequence(); seq > before; seq--) {
            const { commands } = (await log.manager.streams.getMessage('COMMANDS', { seq })).json();
            bodies.push(...commands.map(({ body }) => body));
          }
          expect.soft(bodies.find(({ type }) => type === expected.type) ?? bodies, name).toMatchObject(expected);
        }
      }
    });
    await settle();
    const reasons = (await events('input.ignored')).map(({ reason }) => reason);
    for (const { reason } of Object.values(EXPECTED)) if (reason) expect(reasons).toContainEqual(reason);
    expect(await events('input.rejected')).toEqual([]);
  },
);
