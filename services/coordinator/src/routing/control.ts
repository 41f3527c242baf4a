import type { CurrentAgent } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { describeAwaited } from '../notices.ts';
import { resetSession, stopSession } from '../runs/sessions.ts';
import { conversations, runs } from '../runs/tables.ts';
import { approvals } from '../steps/tables.ts';
import { HELP } from './enquiries.ts';
import { threads } from './tables.ts';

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

export function wordStop(cancelledRuns: number): string {
  return cancelledRuns > 0 ? 'Stopped.' : 'Nothing is running here.';
}

/** Each does its work, and gives what the agent says. */
export const CONTROLS = {
  help: () => HELP,
  stop: (decision, { current, thread, person }) =>
    wordStop(stopSession(decision, conversationOf(current, thread), person)),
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
