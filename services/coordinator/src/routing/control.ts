import { type CommandOf, type Outcome, refuse } from '@onedoor/contracts';
import { isNamed, isOpenTo } from '../agents/access.ts';
import { type CurrentAgent, deskOf, findAgent } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { describeAwaited, notAllowed, say } from '../notices.ts';
import { resetSession, stopSession } from '../runs/sessions.ts';
import { conversations, runs } from '../runs/tables.ts';
import { approvals } from '../steps/tables.ts';
import { HELP } from './enquiries.ts';
import { hold } from './hold.ts';
import { findIdentity, idOfSender, keyOfThread, threads } from './tables.ts';

export const MUTED = 'I will stay out of this thread until someone mentions me.';

export interface Controlled {
  current: CurrentAgent;
  /** The key of the thread, or of the direct conversation. */
  thread: string;
  inThread: boolean;
  person: string;
}

export function conversationOf({ agent, desk }: CurrentAgent, thread: string): string {
  return `${desk ? `${agent.agentType ?? ''}~` : ''}${agent.agentId}~${thread}`;
}

/** Each does its work, and gives what the agent says. */
export const CONTROLS = {
  help: () => HELP,
  stop: (decision, { current, thread, person }) =>
    stopSession(decision, conversationOf(current, thread), person) > 0 ? 'Stopped.' : 'Nothing is running here.',
  reset(decision, { current, thread, person }) {
    resetSession(decision, conversationOf(current, thread), person);
    return 'Starting afresh. What was said here before is no longer in my context.';
  },
  mute(decision, { thread, inThread, person }) {
    if (!inThread || !decision.get(threads, thread)) return 'Here I answer only when you write to me.';
    decision.emit({ type: 'thread.muted', thread, person });
    return MUTED;
  },
  status(decision, { current, thread }) {
    const { open = [], turns = 0 } = decision.get(conversations, conversationOf(current, thread)) ?? {};
    if (!open[0]) return `Nothing is running here. Turns in this session: ${turns}.`;
    const { runId, status, queuedAtMs, pendingApprovals: [awaited] = [] } = decision.need(runs, open[0]);
    const doing = awaited
      ? `is waiting for ${describeAwaited(decision.need(approvals, awaited))}`
      : status === 'running'
        ? 'is running'
        : 'is about to start';
    const seconds = Math.round((decision.nowMs - queuedAtMs) / 1000);
    return `Run \`${runId}\`, asked for ${seconds} s ago, ${doing}. Messages waiting behind it: ${open.length - 1}.`;
  },
} satisfies Record<string, (decision: Decision, controlled: Controlled) => string>;

export function controlWordOf(text: string): keyof typeof CONTROLS | undefined {
  const word = text.length < 10 ? text.toLowerCase().replace(/[.!]$/, '') : '';
  return Object.hasOwn(CONTROLS, word) ? (word as keyof typeof CONTROLS) : undefined;
}

export function pressStop(press: CommandOf<'chat.stop'>, decision: Decision): Outcome {
  const { place, sender, direct } = press;
  const thread = keyOfThread(decision, place);
  const { agentId, bound, starter } = decision.get(threads, thread) ?? {};
  const agent = findAgent(decision, agentId);
  if (!agent) return refuse('not_found', 'No agent is in this thread.');

  const current = bound ? deskOf(agent) : agent;
  const senderId = idOfSender(place.platform, sender);
  const identity = findIdentity(decision, senderId);
  if (starter !== senderId && !isOpenTo(current, press) && !isNamed(current, identity?.email)) {
    if (!identity) return hold(press, decision);
    say(decision, { ...place, onlyFor: direct ? undefined : sender }, notAllowed(current), current);
    return refuse('forbidden', notAllowed(current));
  }
  const person = identity?.email ?? senderId;
  say(decision, place, CONTROLS.stop(decision, { current, thread, inThread: true, person }), current);
  return { result: { control: 'stop' } };
}
