import {
  type AgentFacts,
  type Caller,
  type CommandOf,
  digestOfValue,
  isAdmin,
  mayManage,
  nameOfCaller,
  type Outcome,
  type Refusal,
  refuse,
} from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { agents, settingsOf } from './tables.ts';

export function noSuchAgent(agentId: string | undefined): Refusal {
  if (agentId === undefined)
    return refuse('invalid', 'There is no default agent. Name one, or mark one with "default: true".');
  return refuse('not_found', `There is no agent "${agentId}" that you may use. Check its id.`);
}

/** Creates an agent from a type, or changes it. The same request again records nothing. */
export function putAgent(command: CommandOf<'agent.put'>, decision: Decision): Outcome {
  const { caller, agentId, agentType, owner, operators, data } = command;
  const settings = settingsOf(decision);
  const old = decision.get(agents, agentId);
  if (!mayCreate(caller, agentType) && !isAdmin(caller, settings)) {
    return refuse(
      'forbidden',
      `This key may not create agents of the type "${agentType}". Use an application key for that type.`,
    );
  }
  if (!settings?.typeIds.includes(agentType)) {
    return refuse(
      'invalid',
      `There is no agent type "${agentType}". The config defines: ${settings?.typeIds.join(', ') || 'none'}.`,
    );
  }
  if (old && (old.agentType !== agentType || !mayManage(caller, old, settings))) {
    return refuse('conflict', `The id "${agentId}" belongs to an agent of another type or maker. Choose another id.`);
  }

  const createdBy = old?.createdBy ?? nameOfCaller(caller);
  const agent: AgentFacts = { agentId, name: command.name ?? agentId, owner, agentType, operators, createdBy, data };
  if (!old || digestOfValue({ ...old, ...agent }) !== digestOfValue(old))
    decision.emit({ type: 'agent.defined', agent });
  return { result: { created: !old } };
}

function mayCreate(caller: Caller, agentType: string): boolean {
  return caller.kind === 'app' && caller.types.includes(agentType);
}

export function switchAgent({ caller, agentId, enabled }: CommandOf<'agent.switch'>, decision: Decision): Outcome {
  const agent = decision.get(agents, agentId);
  if (!agent || !mayManage(caller, agent, settingsOf(decision))) return noSuchAgent(agentId);
  if (agent.enabled !== enabled)
    decision.emit({ type: 'agent.switched', agentId, enabled, person: nameOfCaller(caller) });
  return { result: {} };
}
