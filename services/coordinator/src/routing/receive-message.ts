import { type ChatMessage, type Destination, type Outcome, type Refusal, refuse } from '@onedoor/contracts';
import { isNamed, isOpenTo } from '../agents/access.ts';
import { type CurrentAgent, deskOf, findAgent, settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { notAllowed, say } from '../notices.ts';
import { requestRun } from '../runs/request-run.ts';
import { resetSession, stopSession } from '../runs/sessions.ts';
import { findIdentity, idOfSender, threads } from './tables.ts';
import { type Route, whoAnswers } from './who-answers.ts';

export function ignore(reason: string, decision: Decision): Outcome {
  decision.emit({ type: 'input.ignored', reason });
  return { result: { ignored: reason } };
}

export function receiveMessage(message: ChatMessage, decision: Decision): Outcome {
  const route = whoAnswers(message, decision);
  if ('ignored' in route) return ignore(route.ignored, decision);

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

function answer(
  message: ChatMessage,
  route: Route,
  current: CurrentAgent,
  to: Destination,
  decision: Decision,
): Outcome {
  const { agentId } = current.agent;
  const senderId = idOfSender(to.platform, message.sender);
  const identity = findIdentity(decision, senderId);
  const allowed = isOpenTo(current, message) || isNamed(current, identity?.email);
  // A sender who is not identified yet gets their place in line, and is checked before their turn runs.
  if (!allowed && identity) return refuse('forbidden', notAllowed(current));

  const person = identity?.email ?? senderId;
  const conversation = `${current.desk ? `${current.agent.agentType ?? ''}~` : ''}${agentId}~${route.thread}`;
  const word = allowed && route.addressed ? route.words.toLowerCase().replace(/[.!]$/, '') : '';
  if (word === 'reset' || word === 'stop') {
    say(decision, to, control(word, conversation, person, decision), current);
    return { result: { control: word } };
  }

  const outcome = requestRun(decision, current, {
    conversation,
    person,
    sender: { id: message.sender, outsider: message.outsider },
    countedAs: senderId,
    sentAtMs: message.sentAtMs,
    private: message.direct,
    to,
    addressed: route.addressed,
    headless: false,
    mode: 'auto',
    content: { ...message.content, author: identity?.name },
  });
  if ('result' in outcome && to.thread !== undefined) joinThread(message, route, agentId, senderId, decision);
  return outcome;
}

function control(word: 'reset' | 'stop', conversation: string, person: string, decision: Decision): string {
  if (word === 'stop') return stopSession(decision, conversation, person) > 0 ? 'Stopped.' : 'Nothing is running here.';
  resetSession(decision, conversation, person);
  return 'Starting afresh. What was said here before is no longer in my context.';
}

function joinThread(
  message: ChatMessage,
  { thread, bound }: Route,
  agentId: string,
  person: string,
  decision: Decision,
): void {
  const old = message.place.thread === undefined ? undefined : decision.get(threads, thread);
  if (old?.agentId === agentId && old.bound === bound && (old.crowded || old.starter === person)) return;
  decision.emit({ type: 'thread.joined', thread, agentId, bound, person });
}
