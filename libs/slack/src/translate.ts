import { type ChatMessage, compileWhenHot, ignored, type Translation } from '@onedoor/contracts';
import { z } from 'zod';
import { bodyOfStop } from './controls.ts';
import { SLACK, SlackId, Timestamp, timeMsOf } from './ids.ts';
import { MessageBody, namesOfBot, readBotMessage, readMessage, SPOKEN_SUBTYPES } from './message-content.ts';
import { mentionedUsers, withoutMention } from './mrkdwn.ts';
import { observationOf } from './room-events.ts';
import { removalOf } from './workspace-events.ts';

const SYSTEM_USERS = new Set(['USLACKBOT', 'USLACK']);

const Envelope = z.object({
  event_id: SlackId.optional(),
  api_app_id: z.string().optional(),
  is_ext_shared_channel: z.boolean().optional(),
  authorizations: z
    .array(
      z.object({
        team_id: z.string().nullish(),
        enterprise_id: z.string().nullish(),
        user_id: z.string().nullish(),
        is_bot: z.boolean().optional(),
        is_enterprise_install: z.boolean().optional(),
      }),
    )
    .optional(),
  event: z.looseObject({ type: z.string(), subtype: z.string().optional() }),
});
type Envelope = z.infer<typeof Envelope>;

const Message = MessageBody.extend({
  channel: SlackId,
  channel_type: z.string().optional(),
  ts: Timestamp,
  thread_ts: Timestamp.optional(),
  user: SlackId.optional(),
  bot_id: SlackId.nullish(),
  app_id: z.string().nullish(),
  bot_profile: z.object({ name: z.string().optional(), app_id: z.string().nullish() }).optional().catch(undefined),
  team: z.string().optional(),
  user_team: z.string().optional(),
});
type Message = z.infer<typeof Message>;

const compiled = { envelope: compileWhenHot(Envelope), message: compileWhenHot(Message) };

/** Every event becomes a command: a message to route, or the reason why there is none. */
export function translateEvent(payload: unknown, nowMs: number): Translation {
  const envelope = compiled.envelope.safeParse(payload).data;
  if (!envelope) return ignored(undefined, 'It is not a Slack event.');
  const { event, authorizations } = envelope;
  const eventKey = envelope.event_id && `${SLACK}:event:${envelope.event_id}`;
  const workspace = SlackId.safeParse(authorizations?.[0]?.team_id).data;
  const stop = event.type === 'agent_session_stopped' && bodyOfStop(event, workspace, !!envelope.is_ext_shared_channel);
  if (stop) return { to: 'coordinator', command: { key: eventKey, body: stop } };
  if (event.type !== 'message' && event.type !== 'app_mention') {
    const observation = observationOf(event, authorizations?.[0]?.user_id ?? undefined, nowMs);
    const body = observation ? { ...observation, workspace } : removalOf(payload);
    if (typeof body === 'string') return ignored(eventKey, body);
    return body
      ? { to: 'channel-provisioner', command: { key: eventKey, body } }
      : ignored(eventKey, `It is a ${event.type} event.`);
  }
  if (!SPOKEN_SUBTYPES.has(event.subtype)) {
    return ignored(eventKey, `It is a ${event.subtype} notice, not something that a person said.`);
  }
  const message = compiled.message.safeParse(event).data;
  if (!message) return ignored(eventKey, 'It is a message with no usable channel, timestamp or text.');

  // A mention comes as two events with different ids, so the key is the message's own.
  const key = `${SLACK}:${message.channel}:${message.ts}`;
  const sender = message.bot_id ?? message.user;
  // Under an agent's name our own post has no user, so only the app's id gives it away.
  const appId = message.app_id ?? message.bot_profile?.app_id;
  if (!sender || (message.bot_id && appId && appId === envelope.api_app_id)) return ignored(key, "It is a bot's post.");
  if (SYSTEM_USERS.has(sender)) return ignored(key, "It is from Slack's own system user.");
  const [installation] = authorizations ?? [];
  if (installation?.is_enterprise_install) return ignored(key, 'Organisation-wide installs are not supported yet.');

  const mentioned = mentionedUsers(message.text);
  const stated = installation?.is_bot === false ? undefined : installation?.user_id;
  const botUserId = stated ?? (event.type === 'app_mention' ? mentioned[0] : undefined);
  if (botUserId && message.user === botUserId) return ignored(key, "It is a bot's post.");
  if (!botUserId && mentioned.length > 0 && !isDirect(message)) {
    // Leaves the message's key free for the app_mention copy, if there is one.
    return ignored(eventKey, 'It mentions someone, and the event does not say who the bot is.');
  }

  const called = event.type === 'app_mention' || (!!botUserId && mentioned.includes(botUserId));
  const text = botUserId && called ? withoutMention(message.text.trim(), botUserId) : message.text;
  const chatMessage: ChatMessage = {
    place: {
      platform: SLACK,
      workspace,
      room: message.channel,
      thread: message.thread_ts === message.ts ? undefined : message.thread_ts,
    },
    messageId: message.ts,
    sentAtMs: timeMsOf(message.ts),
    sender,
    bot: message.bot_id ? { names: namesOfBot(message) } : undefined,
    outsider: isOutsider(message, envelope),
    direct: isDirect(message),
    addressee: called ? 'us' : /^\s*<[@!](?!date)/.test(text) ? 'someone-else' : 'unstated',
    content: (message.bot_id ? readBotMessage : readMessage)({ ...message, text }),
  };
  return { to: 'coordinator', command: { key, body: { type: 'message.receive', ...chatMessage } } };
}

function isDirect({ channel_type: type }: Message): boolean {
  return type === 'im' || type === 'app_home';
}

/** In a shared channel the envelope's own team can be the other side's, so only the installation is trusted. */
function isOutsider(message: Message, { is_ext_shared_channel: shared, authorizations }: Envelope): boolean {
  const team = message.user_team ?? message.team;
  const [ours] = authorizations ?? [];
  if (team !== undefined && (team === ours?.team_id || team === ours?.enterprise_id)) return false;
  // Another workspace of the same organisation differs too, but its channels are not shared externally.
  return shared ?? (team !== undefined && ours !== undefined);
}
