import { type CoordinatorEvent, type Definitions, digestOfValue } from '@onedoor/contracts';
import type { RowReader, Table } from '@onedoor/log';
import type { SliceEvolvers } from '../decision.ts';

// The config's automations are applied with its agents, in one commit. The scheduler follows the events.

/** For each section of the config, the digest of each entry. */
export const configured: Table<Record<string, string>> = { name: 'configured' };

const SECTION = 'automations';

export const jobEvolvers = {
  'automation.configured'({ automationId, automation }, rows) {
    const { [automationId]: _old, ...others } = rows.get(configured, SECTION) ?? {};
    rows.put(configured, SECTION, automation ? { ...others, [automationId]: digestOfValue(automation) } : others);
  },
  // The scheduler takes it from here.
  'job.ended': () => {},
} satisfies SliceEvolvers;

export function changeAutomations(
  wanted: Definitions['automations'] = {},
  rows: RowReader,
  change: (words: string, event: CoordinatorEvent) => void,
): void {
  const old = new Map(Object.entries(rows.get(configured, SECTION) ?? {}));
  for (const [automationId, automation] of Object.entries(wanted)) {
    if (old.get(automationId) === digestOfValue(automation)) continue;
    const words = `${old.has(automationId) ? 'change' : 'add'} automation ${automationId}`;
    change(words, { type: 'automation.configured', automationId, automation });
  }
  for (const automationId of old.keys()) {
    if (!Object.hasOwn(wanted, automationId))
      change(`disable automation ${automationId}`, { type: 'automation.configured', automationId });
  }
}
