import {
  applyFilter,
  type CommandOf,
  isTriggerOn,
  type MessageFilter,
  type MessageTrigger,
  type Origin,
  type Outcome,
  outputOfMessage,
  refuse,
} from '@onedoor/contracts';
import { settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { say } from '../notices.ts';
import { CHAIN_ENDED, extendChain } from './bot-chain.ts';
import { controlWordOf, MUTED } from './control.ts';
import { HELP } from './enquiries.ts';
import { hold } from './hold.ts';
import { ignore } from './ignore.ts';
import { runsInMinuteBefore } from './rate.ts';
import { findIdentity, idOfSender, keyOfThread, rates, takenThreads, threads } from './tables.ts';
import { factsOf } from './triggers.ts';
import { placeOfReply } from './who-answers.ts';

type Received = CommandOf<'message.receive'>;

/** Undefined leaves the message to the agents. Nothing in a thread that a workflow took is ever left to them. */
export function offerToWorkflows(message: Received, decision: Decision): Outcome | undefined {
  const settings = settingsOf(decision);
  const triggers = settings?.messageTriggers?.filter((trigger) => isTriggerOn(trigger, settings.workflowsByHand));
  if (!triggers?.length) return undefined;
  const { bot, direct, addressee, outsider } = message;
  const place = placeOfReply(message);
  const thread = keyOfThread(decision, place);
  const addressed = !bot && (direct || addressee === 'us');
  const origin = { to: { ...place, after: message.messageId }, thread, addressed };
  const verdictOn = (trigger: MessageTrigger, filter: MessageFilter) =>
    outsider && !trigger.outsiders ? 'fails' : applyFilter(filter, message, factsOf(decision, message));

  const inThread = message.place.thread !== undefined;
  const taken = inThread ? decision.get(takenThreads, thread) : undefined;
  const taker = triggers.find(({ workflowId }) => workflowId === taken?.workflowId);
  if (inThread && !addressed && (taker ? taken : decision.get(threads, thread))?.muted)
    return ignore('Its thread is muted.', decision);
  if (taker) {
    // A follow-up need not repeat the keyword or the mention, but a list of senders still holds.
    const verdict = verdictOn(taker, bot ? taker.filter : { senders: taker.filter.senders });
    if (verdict === 'needs-identity') return hold(message, decision);
    if (verdict === 'fails' || (addressee === 'someone-else' && !direct && !bot))
      return ignore(`Its thread belongs to the workflow ${taker.workflowId}, and it is not for that.`, decision);
    return take(message, taker, origin, true, decision);
  }
  for (const trigger of triggers) {
    const verdict = verdictOn(trigger, trigger.filter);
    if (verdict === 'needs-identity') return hold(message, decision);
    if (verdict === 'passes') return take(message, trigger, origin, false, decision);
  }
  return undefined;
}

function take(
  message: Received,
  { workflowId }: MessageTrigger,
  origin: Origin,
  followUp: boolean,
  decision: Decision,
): Outcome {
  const { bot, sender, sentAtMs, direct } = message;
  const { to, thread, addressed } = origin;
  const senderId = idOfSender(to.platform, sender);
  const identity = findIdentity(decision, senderId);
  if (!identity && !bot) return hold(message, decision);

  const word = !bot && (followUp || addressed) ? controlWordOf(message.content.text) : undefined;
  const mutes = word === 'mute' && to.thread !== undefined;
  if (to.thread !== undefined && (mutes || !followUp || decision.need(takenThreads, thread).muted))
    decision.emit({ type: 'thread.taken', thread, workflowId, muted: mutes });
  if (word === 'help' || word === 'mute') say(decision, to, mutes ? MUTED : HELP, undefined);
  else if (word) decision.emit({ type: 'workflow.controlled', origin, word, person: identity?.email ?? senderId });
  if (word) return { result: { control: word } };

  const perMinute = settingsOf(decision)?.runsPerPersonPerMinute ?? 0;
  if (runsInMinuteBefore(decision.get(rates, senderId), sentAtMs) >= perMinute) {
    const reason = `You have reached the limit of ${perMinute} runs a minute. Send this again in a minute.`;
    if (addressed) say(decision, { ...to, onlyFor: direct ? undefined : sender }, reason, undefined);
    return refuse('limit_reached', reason);
  }
  if (!extendChain(message, decision)) return ignore(CHAIN_ENDED, decision);
  decision.emit({ type: 'person.counted', person: senderId, sentAtMs });
  const { files, references } = message.content;
  const joinsLate = !followUp && message.place.thread !== undefined;
  const enclosures = files || references || joinsLate ? { files, references, joinsLate, from: to } : undefined;
  const content = { output: outputOfMessage(message, identity, followUp), enclosures };
  const person = identity?.email ?? senderId;
  decision.emit({
    type: 'workflow.triggered',
    workflowId,
    executionId: decision.newId('exe'),
    person,
    origin,
    content,
  });
  return { result: { workflowId } };
}
