import { createHmac, randomUUID } from 'node:crypto';

let serial = 0;
const nextTs = () => `${Math.floor(Date.now() / 1000)}.${String(900_000 + serial++)}`;

/** Posts JSON text, or the fields of a form, as Slack would. */
export function postSigned({ eventsUrl, signingSecret }, body) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', signingSecret).update(`v0:${timestamp}:${body}`).digest('hex');
  const headers = { 'x-slack-request-timestamp': timestamp, 'x-slack-signature': `v0=${signature}` };
  return fetch(eventsUrl, { method: 'POST', headers, body });
}

/** Over the socket, if there is one. Gives the body of the acknowledgement. */
async function sendForm({ slack }, fields) {
  const form = new URLSearchParams(fields);
  if (slack.sockets.open > 0) return (await slack.deliver(form.toString())).body;
  const response = await postSigned(slack, form);
  if (!response.ok) throw new Error(`Not acknowledged: ${await response.text()}`);
  return response.text();
}

export const buttonsOf = (message) =>
  (message.blocks ?? []).flatMap((block) => (block.type === 'actions' ? block.elements : []));

export const clickOn = (card, user, { action_id, value }) => ({
  type: 'block_actions',
  user: { id: user, team_id: 'T1' },
  team: { id: 'T1' },
  container: { type: 'message', channel_id: card.channel, message_ts: card.ts, thread_ts: card.thread_ts },
  actions: [{ type: 'button', action_id, value, action_ts: nextTs() }],
});

/** Pass a copy of the card to press a button that has since been taken away. */
export function click(onedoor, card, user, action = 'approve') {
  const button = buttonsOf(card).find(({ action_id: id }) => id === `onedoor.${action}`);
  return sendForm(onedoor, { payload: JSON.stringify(clickOn(card, user, button)) });
}

export const fieldsOfSlash = (text, user) => ({
  ...{ command: '/onedoor', text, user_id: user, team_id: 'T1', channel_id: 'CELSEWHERE' },
  trigger_id: randomUUID(),
});

export async function slash(onedoor, text, user = 'UANN') {
  return JSON.parse(await sendForm(onedoor, fieldsOfSlash(text, user)));
}

/** An event with fields that the simulator's `say` does not make. Gives its ts. */
export async function sendEvent({ slack }, fields) {
  const event = { type: 'message', channel: 'C1', channel_type: 'channel', ts: nextTs(), ...fields };
  const authorizations = [{ team_id: 'T1', user_id: 'UBOT', is_bot: true }];
  const envelope = {
    type: 'event_callback',
    team_id: 'T1',
    api_app_id: 'A1',
    event_id: randomUUID(),
    authorizations,
    event,
  };
  const { status } = await slack.deliver(envelope);
  if (status !== 200) throw new Error(`Answered ${status}`);
  return event.ts;
}

/** The bot's direct messages to one user. */
export function directMessagesTo({ slack }, user) {
  const rooms = slack.channels().filter(({ kind, members }) => kind === 'im' && members.includes(user));
  return rooms.flatMap(({ id }) => slack.replies(id));
}
