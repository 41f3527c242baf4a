import type { AgentFacts } from './coordinator-events.ts';
import type { AgentRow, ApprovalRow, RunRow } from './coordinator-rows.ts';
import { type Definition, isGuide, type Settings } from './definition.ts';
import type { Caller } from './values.ts';

// Who may see and steer what. The API applies these to reads, and the coordinator to commands.

type Admins = Pick<Settings, 'admins'> | undefined;

export function isAdmin(caller: Caller, settings: Admins): boolean {
  return caller.kind === 'operator' || (caller.kind === 'person' && !!settings?.admins.includes(caller.email));
}

export function mayManage(caller: Caller, agent: AgentFacts, settings: Admins): boolean {
  if (caller.kind === 'app') {
    return agent.createdBy === `app:${caller.name}` && caller.types.some((type) => type === agent.agentType);
  }
  if (isAdmin(caller, settings)) return true;
  return caller.kind === 'person' && (agent.owner === caller.email || !!agent.operators?.includes(caller.email));
}

export function maySeeRun(caller: Caller, run: RunRow, settings: Admins): boolean {
  if (caller.kind === 'app') return run.app === caller.name;
  if (isAdmin(caller, settings)) return true;
  return caller.kind === 'person' && (run.person === caller.email || run.runsAs === caller.email);
}

/** Being an admin is not enough: only the CLI, which holds the data anyway, overrides the approvers. */
export function mayDecide(caller: Caller, approval: ApprovalRow): boolean {
  if (caller.kind === 'operator') return true;
  return approval.approvers.includes(caller.kind === 'person' ? caller.email : `app:${caller.name}`);
}

type Defined = { agent: AgentRow; definition: Definition };

/** Whether the agent's owner chose this person by name. */
export function isNamed({ agent, definition }: Defined, email: string | undefined): boolean {
  if (email === undefined) return false;
  const listed = [definition.access, definition.desk?.access].filter(Array.isArray).flat();
  return email === agent.owner || listed.includes(email) || !!agent.operators?.includes(email);
}

/** Being an admin is not enough: a run spends its owner's credentials. */
export function mayRun(caller: Caller, current: Defined): boolean {
  if (caller.kind !== 'person') return mayManage(caller, current.agent, undefined);
  const { access, driver } = current.definition;
  const isOpen = access === 'anyone' || (access === 'workspace' && !!caller.member);
  return isOpen || isNamed(current, caller.email) || isGuide(driver);
}
