import {
  type ChatMessage,
  type CommandOf,
  type Destination,
  type Outcome,
  type Refusal,
  refuse,
} from '@onedoor/contracts';
import { isNamed, isOpenTo } from '../agents/access.ts';
import { type CurrentAgent, deskOf, findAgent, settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { briefOnPost } from '../jobs/scheduled-posts.ts';
import { notAllowed, say } from '../notices.ts';
import { requestRun } from '../runs/request-run.ts';
import { conversations } from '../runs/tables.ts';
import { takeEdit } from '../steps/reviews.ts';
import { breakChain, CHAIN_ENDED, extendChain } from './bot-chain.ts';
import { CONTROLS, controlWordOf, conversationOf } from './control.ts';
import { hold } from './hold.ts';
import { ignore } from './ignore.ts';
import { stopThread } from './stop-thread.ts';
import { agentsOfThread, findIdentity, held, idOfSender, threads } from './tables.ts';
import { type Route, whoAnswers } from './who-answers.ts';
import { offerToWorkflows } from './workflows.ts';

type Received = CommandOf<'message.receive'>;

export function receiveMessage(message: Received, decision: Decision): Outcome {
  breakChain(message, decision);
  // It must not overtake what the same person sent before it.
  const senderId = idOfSender(message.place.platform, message.sender);
  if (!findIdentity(decision, senderId) && decision.get(held, senderId)) return hold(message, decision);

  const taken = takeEdit(message, decision) ?? offerToWorkflows(message, decision);
  if (taken) return taken;
  const routing = whoAnswers(message, decision);
  if (routing === 'needs-identity') return hold(message, decision);
  if ('ignored' in routing) return ignore(routing.ignored, decision);
  if (!extendChain(message, decision)) return ignore(CHAIN_ENDED, decision);
  return routing
    .map((route) => follow(message, route, decision))
    .reduce((best, next) => ('result' in best ? best : next));
}

function follow(message: Received, route: Route, decision: Decision): Outcome {
  const to: Destination = { ...route.place, after: message.messageId };
  const agent = findAgent(decision, route.agentId);
  const current = agent && route.bound ? deskOf(agent) : agent;
  const outcome = current ? answer(message, route, current, to, decision) : noDefaultAgent(decision);
  if ('refused' in outcome && route.addressed) {
    say(decision, { ...to, onlyFor: message.direct ? undefined : message.sender }, outcome.message, current);
  }
  return outcome;
}

function noDefaultAgent(decision: Decision): Refusal {
  const handles = settingsOf(decision)?.agentIds ?? [];
  if (handles.length === 0)
    return refuse('not_found', 'No agent is set up yet. An operator adds one with `onedoor apply`.');
  return refuse('invalid', `Start your message with the agent that you mean: ${handles.slice(0, 20).join(', ')}.`);
}

function answer(message: Received, route: Route, current: CurrentAgent, to: Destination, decision: Decision): Outcome {
  const { bot, outsider } = message;
  const senderId = idOfSender(to.platform, message.sender);
  const identity = findIdentity(decision, senderId);
  // The filter has named the bot, but another organisation can give one of theirs the same name.
  const allowed = isOpenTo(current, message) || (bot ? !outsider : isNamed(current, identity?.email));
  // A sender who is not identified yet gets their place in line, and is checked before their turn runs.
  if (!allowed && (identity || bot)) return refuse('forbidden', notAllowed(current));

  const person = identity?.email ?? senderId;
  const inThread = to.thread !== undefined;
  const word = route.listening ? undefined : controlWordOf(route.words);
  if (word) {
    if (!allowed) return hold(message, decision);
    // With no handle before it, it is for every agent in the thread.
    if (word === 'stop' && route.words === message.content.text && decision.get(threads, route.thread)?.others)
      return stopThread(message, decision, to);
    if (word === 'mute' && inThread) joinThread(message, route, current, senderId, decision);
    say(decision, to, CONTROLS[word](decision, { current, thread: route.thread, inThread, person }), current);
    return { result: { control: word } };
  }

  const conversation = conversationOf(current, route.thread);
  const joinsLate = message.place.thread !== undefined && !decision.get(conversations, conversation);
  const outcome = requestRun(decision, current, {
    conversation,
    person,
    sender: bot ? undefined : { id: message.sender, outsider },
    countedAs: senderId,
    sentAtMs: message.sentAtMs,
    private: message.direct,
    to,
    addressed: route.addressed,
    headless: false,
    mode: 'auto',
    content: { ...message.content, author: bot?.names[0] ?? identity?.name, joinsLate: joinsLate || undefined },
  });
  if ('result' in outcome && joinsLate) briefOnPost(route.thread, outcome.result.runId, decision);
  if ('result' in outcome && inThread && !route.listening) joinThread(message, route, current, senderId, decision);
  return outcome;
}

function joinThread(
  message: ChatMessage,
  { thread, bound }: Route,
  { agent: { agentId } }: CurrentAgent,
  person: string,
  decision: Decision,
): void {
  const old = message.place.thread === undefined ? undefined : decision.get(threads, thread);
  if (old?.agentId === agentId && old.bound === bound && !old.muted && (old.crowded || old.starter === person)) return;
  const others = old && agentsOfThread(old).filter((other) => other.agentId !== agentId || other.bound !== bound);
  decision.emit({ type: 'thread.joined', thread, agentId, bound, person, others: others?.length ? others : undefined });
}
