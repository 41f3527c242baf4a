import { type CoordinatorCommand, digestOfValue, Id, ignored, type Place, type Translation } from '@onedoor/contracts';
import { GCHAT, idOfMessage, keyOfMessage, OUR_ID_PREFIX, spaceOf, tailOf } from './ids.ts';
import type { Interaction } from './interactions.ts';
import { appsMentionedIn, contentOf, opensWithMention } from './message-content.ts';
import type { News } from './payloads.ts';
import { isDirect, type Message, type Space, timeMsOf } from './wire.ts';

/** What the news itself does not say. */
export interface Facts {
  nowMs: number;
  /** The app's own user, once it has been learnt. */
  self: string | undefined;
  /** Whether the person behind the news is one. */
  outsider: boolean;
}

function toCoordinator(key: string | undefined, body: CoordinatorCommand): Translation {
  return { to: 'coordinator', command: { key, body } };
}

/** All news becomes commands: something to act on, or the reason why there is nothing. */
export function translate(news: News, facts: Facts): Translation[] {
  switch (news.kind) {
    case 'nothing':
      return [ignored(undefined, news.reason)];
    case 'lapse': {
      const body = { type: 'subscription.lapse', platform: GCHAT, name: news.subscription } as const;
      return [{ to: 'channel-provisioner', command: { body } }];
    }
    case 'overheard':
      return [translateOverheard(news.message, facts)];
    case 'interaction':
      return translateInteraction(news.interaction, facts);
  }
}

function translateOverheard(message: Message, facts: Facts): Translation {
  const apps = appsMentionedIn(message);
  // These leave the message's key free for the interaction, if one comes.
  if (!message.sender) return ignored(undefined, 'It names a message, but does not hold it.');
  if (message.slashCommand) return ignored(undefined, 'It is a slash command, which comes as an interaction.');
  if (apps.length > 0 && !facts.self)
    return ignored(undefined, 'It mentions an app, and we do not know our own id yet.');
  const called = apps.some(({ name }) => name === facts.self);
  return translateMessage(message, { direct: false, called }, facts);
}

function translateInteraction(interaction: Interaction, facts: Facts): Translation[] {
  const { type, user, message, eventTime } = interaction;
  const space = interaction.space ?? (message && { name: spaceOf(message.name) });
  if (!space) return [ignored(undefined, `It is a ${type} event, with no space.`)];
  const key = `${GCHAT}:event:${digestOfValue(interaction)}`;
  const direct = isDirect(space);
  const said = (spoken: Message): Translation => {
    // A link that the app previews comes here with no mention.
    const called = !spoken.matchedUrl || appsMentionedIn(spoken).some(({ name }) => name === facts.self);
    return translateMessage({ ...spoken, sender: spoken.sender ?? user }, { direct, called }, facts);
  };

  if (type === 'ADDED_TO_SPACE' || type === 'REMOVED_FROM_SPACE') {
    const kind = type === 'ADDED_TO_SPACE' ? 'joined' : 'left';
    const where = { platform: GCHAT, room: space.name, happenedAtMs: timeMsOf(eventTime, facts.nowMs) };
    const body = { type: 'room.observe', ...where, change: { kind } } as const;
    const observed: Translation = direct
      ? ignored(key, `The app ${kind} a direct message.`)
      : { to: 'channel-provisioner', command: { key: eventTime && key, body } };
    // A classic app that is added by a mention gets that message here, and not again.
    return kind === 'joined' && message ? [observed, said(message)] : [observed];
  }
  const isCommand =
    type === 'APP_COMMAND' || (type === 'MESSAGE' && (message?.slashCommand ?? interaction.appCommandMetadata));
  if (type === 'MESSAGE' && message && !isCommand) return [said(message)];
  if (!user || (!isCommand && type !== 'CARD_CLICKED')) return [ignored(key, `It is a ${type} event.`)];

  const by = { place: placeOfControl(interaction, space), sender: user.name, outsider: facts.outsider };
  if (isCommand) {
    const named = message?.annotations.find(({ slashCommand }) => slashCommand)?.slashCommand?.commandName;
    const topic = (message?.argumentText?.trim() || named?.slice(1) || '').slice(0, 200);
    return [toCoordinator(message ? keyOfMessage(message.name) : key, { type: 'chat.enquire', ...by, topic })];
  }
  const { action, approvalId: given } = interaction.common?.parameters ?? {};
  const approvalId = Id.safeParse(given).data;
  if (!approvalId || (action !== 'approve' && action !== 'deny')) return [ignored(key, 'It is not a button of ours.')];
  return [toCoordinator(key, { type: 'chat.click', ...by, approvalId, granted: action === 'approve' })];
}

function placeOfControl({ message, thread }: Interaction, space: Space): Place {
  const name = (message?.thread ?? thread)?.name;
  const inThread = name && (!isDirect(space) || message?.threadReply);
  return { platform: GCHAT, room: space.name, thread: inThread ? tailOf(name) : undefined };
}

function translateMessage(
  message: Message,
  { direct, called }: { direct: boolean; called: boolean },
  { self, outsider, nowMs }: Facts,
): Translation {
  const { name, sender } = message;
  const key = keyOfMessage(name);
  if (!sender) return ignored(key, 'It is a message with no sender.');
  const isBot = sender.type === 'BOT';
  // Until we know our own id, any app's post could be ours.
  if (isBot && (!self || sender.name === self || message.clientAssignedMessageId?.startsWith(OUR_ID_PREFIX)))
    return ignored(key, "It is a bot's post.");

  const messageId = idOfMessage(name);
  const thread = message.thread?.name && tailOf(message.thread.name);
  // Every direct message has a thread of its own, which counts only once someone replies in it.
  const isReply = direct ? message.threadReply : thread !== messageId;
  return toCoordinator(key, {
    type: 'message.receive',
    place: { platform: GCHAT, room: spaceOf(name), thread: (isReply && thread) || undefined },
    messageId,
    sentAtMs: timeMsOf(message.createTime, nowMs),
    sender: sender.name,
    bot: isBot ? { names: sender.displayName ? [sender.displayName] : [] } : undefined,
    outsider,
    direct,
    addressee: called ? 'us' : opensWithMention(message) ? 'someone-else' : 'unstated',
    content: contentOf(message, called),
  });
}
