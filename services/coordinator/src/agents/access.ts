import type { CurrentAgent } from './tables.ts';

export { isNamed, mayRun } from '@onedoor/contracts';

/** Whether the agent answers this sender, whoever they turn out to be. */
export function isOpenTo({ definition: { access } }: CurrentAgent, sender: { outsider: boolean }): boolean {
  return access === 'anyone' || (access === 'workspace' && !sender.outsider);
}
