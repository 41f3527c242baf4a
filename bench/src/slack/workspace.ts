import { createHmac } from 'node:crypto';

export const BOT_TOKEN = 'xoxb-for-the-benchmark';
export const SIGNING_SECRET = 'a-signing-secret-for-the-benchmark';
export const TEAM = 'TBENCH';
export const CHANNEL = 'CBENCH';
export const BOT_USER = 'UBOT';

const PEOPLE = 20;

export interface Webhook {
  thread: string;
  headers: Record<string, string>;
  body: string;
}

export interface Extras {
  /** Without one it starts a thread. */
  thread?: string;
  fileUrl?: string;
}

let mentions = 0;

/** A signed `app_mention`, with the fields that Slack sends. */
export function signedMention(text: string, { thread, fileUrl }: Extras = {}): Webhook {
  const seconds = Math.floor(Date.now() / 1000);
  const ts = `${seconds}.${String(++mentions % 1e6).padStart(6, '0')}`;
  const elements = [
    { type: 'user', user_id: BOT_USER },
    { type: 'text', text: ` ${text}` },
  ];
  const body = JSON.stringify({
    type: 'event_callback',
    team_id: TEAM,
    api_app_id: 'ABENCH',
    event_id: `Ev${mentions}`,
    event_time: seconds,
    is_ext_shared_channel: false,
    authorizations: [
      { enterprise_id: null, team_id: TEAM, user_id: BOT_USER, is_bot: true, is_enterprise_install: false },
    ],
    event: {
      type: 'app_mention',
      team: TEAM,
      channel: CHANNEL,
      user: `UPERSON${Number(thread?.slice(-6) ?? mentions) % PEOPLE}`,
      ts,
      event_ts: ts,
      thread_ts: thread,
      files: fileUrl && [{ id: `F${mentions}`, name: 'data.bin', url_private_download: fileUrl }],
      text: `<@${BOT_USER}> ${text}`,
      blocks: [{ type: 'rich_text', block_id: 'b1', elements: [{ type: 'rich_text_section', elements }] }],
    },
  });
  const digest = createHmac('sha256', SIGNING_SECRET).update(`v0:${seconds}:${body}`).digest('hex');
  const headers = {
    'content-type': 'application/json',
    'x-slack-request-timestamp': String(seconds),
    'x-slack-signature': `v0=${digest}`,
  };
  return { thread: thread ?? ts, headers, body };
}
