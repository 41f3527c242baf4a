import { type Actor, type AutomationRow, nameOfActor, type WatchRow } from './automations.ts';
import type { AgentFacts } from './coordinator-events.ts';
import type { Settings } from './definition.ts';
import type { Caller } from './values.ts';
import { isAdmin, mayManage } from './visibility.ts';

// Who may see and steer automations, watches and workflows. What an agent's tool reads is said aloud where it was asked.

type Admins = Pick<Settings, 'admins'> | undefined;

export function maySeeAutomation(by: Actor, row: AutomationRow, agent: AgentFacts, settings: Admins): boolean {
  const isAuthor = row.author === nameOfActor(by);
  if (by.kind !== 'asker') return isAuthor || (row.private ? isAdmin(by, settings) : mayManage(by, agent, settings));
  if (by.agentId !== row.agentId) return false;
  if (by.desk) return !row.private;
  return row.conversation === by.conversation || (isAuthor && (by.private || !row.private));
}

export function maySteerWorkflow(caller: Caller, owner: string, settings: Admins): boolean {
  return isAdmin(caller, settings) || (caller.kind === 'person' && caller.email === owner);
}

export function maySeeWatch(by: Actor, { asker }: WatchRow, agent: AgentFacts, settings: Admins): boolean {
  const isAuthor = asker.person === nameOfActor(by);
  if (by.kind !== 'asker') return isAuthor || (asker.private ? isAdmin(by, settings) : mayManage(by, agent, settings));
  return by.agentId === asker.agentId && (by.conversation === asker.conversation || (isAuthor && by.private));
}
