import { type Caller, isGuide, mayManage } from '@onedoor/contracts';
import type { CurrentAgent } from './tables.ts';

/** Whether the agent's owner chose this person by name. */
export function isNamed({ agent, definition }: CurrentAgent, email: string | undefined): boolean {
  if (email === undefined) return false;
  const listed = [definition.access, definition.desk?.access].filter(Array.isArray).flat();
  return email === agent.owner || listed.includes(email) || !!agent.operators?.includes(email);
}

/** Whether the agent answers this sender, whoever they turn out to be. */
export function isOpenTo({ definition: { access } }: CurrentAgent, sender: { outsider: boolean }): boolean {
  return access === 'anyone' || (access === 'workspace' && !sender.outsider);
}

/** Being an admin is not enough: a run spends its owner's credentials. */
export function mayRun(caller: Caller, current: CurrentAgent): boolean {
  if (caller.kind !== 'person') return mayManage(caller, current.agent, undefined);
  const { access, driver } = current.definition;
  return access === 'anyone' || isNamed(current, caller.email) || isGuide(driver);
}
