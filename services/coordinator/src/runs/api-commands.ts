import {
  apiConversationOf,
  type Caller,
  type CommandOf,
  maySeeRun,
  nameOfCaller,
  type Outcome,
  type Refusal,
  refuse,
} from '@onedoor/contracts';
import { mayRun } from '../agents/access.ts';
import { noSuchAgent } from '../agents/manage.ts';
import { type CurrentAgent, findAgent, settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { cancelRun } from './lifecycle.ts';
import { requestRun } from './request-run.ts';
import { resetSession } from './sessions.ts';
import { runs } from './tables.ts';

interface Reach {
  current: CurrentAgent;
  person: string;
  conversationOf(key: string): string;
}

function reach(caller: Caller, wanted: string | undefined, decision: Decision): Reach | Refusal {
  const agentId = wanted ?? settingsOf(decision)?.defaultAgent;
  const current = findAgent(decision, agentId);
  if (!current) return noSuchAgent(agentId);
  if (!mayRun(caller, current)) {
    return refuse(
      'forbidden',
      `This key may not run the agent "${agentId}". Use its owner's key, or ask them to add you to its access.`,
    );
  }
  const holder = caller.kind === 'operator' ? current.agent.owner : nameOfCaller(caller);
  const person = (caller.kind === 'app' && caller.onBehalfOf) || holder;
  return { current, person, conversationOf: (key) => apiConversationOf(current.agent.agentId, holder, person, key) };
}

export function startRun(command: CommandOf<'run.start'>, decision: Decision): Outcome {
  const { caller, conversationKey, mode, headless, timeoutMs, maxRetries, sentAtMs, content } = command;
  const reached = reach(caller, command.agentId, decision);
  if ('refused' in reached) return reached;
  const { current, person } = reached;
  return requestRun(decision, current, {
    conversation: conversationKey && reached.conversationOf(conversationKey),
    person,
    app: caller.kind === 'app' ? caller.name : undefined,
    // An application that speaks for nobody is not a person.
    countedAs: caller.kind === 'app' ? caller.onBehalfOf : person,
    private: true,
    addressed: true,
    content: { ...content, author: person },
    ...{ mode, headless, timeoutMs, maxRetries, sentAtMs },
  });
}

export function cancelRunById({ caller, runId }: CommandOf<'run.cancel'>, decision: Decision): Outcome {
  const run = decision.get(runs, runId);
  if (!run || !maySeeRun(caller, run, settingsOf(decision))) return refuse('not_found', `You have no run "${runId}".`);
  cancelRun(decision, run, { person: nameOfCaller(caller), notice: 'This was cancelled.' });
  return { result: { runId } };
}

export function resetSessionByKey(command: CommandOf<'session.reset'>, decision: Decision): Outcome {
  const reached = reach(command.caller, command.agentId, decision);
  if ('refused' in reached) return reached;
  resetSession(decision, reached.conversationOf(command.conversationKey), reached.person);
  return { result: {} };
}
