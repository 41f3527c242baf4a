import { createHmac, randomUUID } from 'node:crypto';

let serial = 0;
const nextTs = () => `${Math.floor(Date.now() / 1000)}.${String(900_000 + serial++)}`;

async function postForm({ slack }, fields) {
  const body = new URLSearchParams(fields).toString();
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', slack.signingSecret).update(`v0:${timestamp}:${body}`).digest('hex');
  const response = await fetch(slack.eventsUrl, {
    method: 'POST',
    headers: {
      'content-type': 'application/x-www-form-urlencoded',
      'x-slack-request-timestamp': timestamp,
      'x-slack-signature': `v0=${signature}`,
    },
    body,
  });
  if (!response.ok) throw new Error(`Not acknowledged: ${await response.text()}`);
  return response;
}

export const buttonsOf = (message) =>
  (message.blocks ?? []).flatMap((block) => (block.type === 'actions' ? block.elements : []));

/** Pass a copy of the card to press a button that has since been taken away. */
export function click(onedoor, card, user, action = 'approve') {
  const { action_id, value } = buttonsOf(card).find((button) => button.action_id === `onedoor.${action}`);
  const payload = {
    type: 'block_actions',
    user: { id: user, team_id: 'T1' },
    team: { id: 'T1' },
    container: { type: 'message', channel_id: card.channel, message_ts: card.ts, thread_ts: card.thread_ts },
    actions: [{ type: 'button', action_id, value, action_ts: nextTs() }],
  };
  return postForm(onedoor, { payload: JSON.stringify(payload) });
}

export async function slash(onedoor, text, user = 'UANN') {
  const fields = { command: '/onedoor', text, user_id: user, team_id: 'T1', channel_id: 'CELSEWHERE' };
  return (await postForm(onedoor, { ...fields, trigger_id: randomUUID() })).json();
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
