import { type AgentLimits, spentOn } from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { loadOf } from './tables.ts';

/** Says which of the day's limits the agent has reached, if any. */
export function exhaustedBudget(decision: Decision, account: string, limits: AgentLimits): string | undefined {
  const spent = spentOn(loadOf(decision, account), decision.nowMs);
  if (!spent) return undefined;
  const reached = (what: string, key: string): string =>
    `This agent has reached its limit of ${what} a day. It starts again at midnight UTC, or its owner can raise limits.${key}.`;
  if (spent.inputTokens + spent.outputTokens >= limits.tokensPerDay) {
    return reached(`${limits.tokensPerDay} tokens`, 'tokensPerDay');
  }
  if (limits.costPerDay !== undefined && spent.cost >= limits.costPerDay) {
    return reached(`${limits.costPerDay} in cost`, 'costPerDay');
  }
  return undefined;
}
