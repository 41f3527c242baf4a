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
import { runOfAttempt } from '../runs/tables.ts';
import { agents, findAgent, settingsOf } from './tables.ts';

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
  if (!settings?.typeIds.includes(agentType)) {
    return refuse('invalid', `There is no agent type "${agentType}". Use one that is under "types" in the config.`);
  }
  if (!mayCreate(caller, agentType) && !isAdmin(caller, settings)) {
    return refuse(
      'forbidden',
      `This key may not create agents of the type "${agentType}". Use an application key for that type.`,
    );
  }
  if (old && (old.agentType !== agentType || !mayManage(caller, old, settings))) {
    return refuse('conflict', `The id "${agentId}" belongs to an agent of another type or maker. Choose another id.`);
  }

  // Or a request that was only repeated would bring it back.
  if (old?.retired)
    return refuse('conflict', `The agent "${agentId}" is retired, and its id stays taken. Choose another id.`);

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
  if (agent.retired) return isRetired(agentId);
  if (agent.enabled !== enabled)
    decision.emit({ type: 'agent.switched', agentId, enabled, person: nameOfCaller(caller) });
  return { result: {} };
}

const isRetired = (agentId: string): Refusal =>
  refuse('conflict', `The agent "${agentId}" is retired. Create a new one.`);

/** A desk's run names no agent, so it can reach only its own. */
export function switchFromDesk(command: CommandOf<'desk.switch'>, decision: Decision): Outcome {
  const { enabled } = command;
  const run = runOfAttempt(decision, command);
  if (!run?.desk) return refuse('forbidden', "Only a staff desk's running turn may do this.");
  const { agentId, person } = run;
  if (decision.need(agents, agentId).enabled !== enabled)
    decision.emit({ type: 'agent.switched', agentId, enabled, person });
  return { result: {} };
}

export function retireAgent({ caller, agentId }: CommandOf<'agent.retire'>, decision: Decision): Outcome {
  const agent = decision.get(agents, agentId);
  if (!agent || !mayManage(caller, agent, settingsOf(decision))) return noSuchAgent(agentId);
  if (!agent.agentType && !agent.removed)
    return refuse('conflict', `The agent "${agentId}" is in the config. Take it out first.`);
  if (!agent.retired) decision.emit({ type: 'agent.retired', agentId, person: nameOfCaller(caller) });
  return { result: {} };
}

export function requestRoom({ caller, agentId, existing }: CommandOf<'room.request'>, decision: Decision): Outcome {
  const settings = settingsOf(decision);
  const current = findAgent(decision, agentId);
  if (!current || !mayManage(caller, current.agent, settings)) return noSuchAgent(agentId);
  if (current.agent.retired) return isRetired(agentId);
  if (!current.definition.room)
    return refuse('conflict', `The config gives "${agentId}" no room. Remove "channel: false" from it.`);
  // The agent would hear everything in that room, and its owner would be invited to it.
  if (existing && !isAdmin(caller, settings)) return refuse('forbidden', 'Only an admin may bind a room that exists.');
  decision.emit({ type: 'room.requested', agentId, existing, person: nameOfCaller(caller) });
  return { result: {} };
}
