import { type CoordinatorEvent, type Definitions, digestOfValue } from '@onedoor/contracts';
import type { RowReader, Table } from '@onedoor/log';
import type { SliceEvolvers } from '../decision.ts';

// The config's automations are applied with its agents, in one commit. The scheduler follows the events.

/** By id, the digest of each automation. One more row lists the ids that are in the file. */
export const configured: Table<{ digest?: string; automationIds?: string[] }> = { name: 'configured' };

/** No id can be this. */
const LIST_KEY = '*';

export const jobEvolvers = {
  'automation.configured': ({ automationId, automation }, rows) =>
    rows.put(configured, automationId, { digest: automation && digestOfValue(automation) }),
  'automations.listed': ({ automationIds }, rows) => rows.put(configured, LIST_KEY, { automationIds }),
  // The scheduler takes it from here.
  'job.ended': () => {},
} satisfies SliceEvolvers;

export function changeAutomations(
  wanted: Definitions['automations'] = {},
  rows: RowReader,
  change: (words: string, event: CoordinatorEvent) => void,
  record: (event: CoordinatorEvent) => void,
): void {
  for (const [automationId, automation] of Object.entries(wanted)) {
    const old = rows.get(configured, automationId)?.digest;
    if (old === digestOfValue(automation)) continue;
    const words = `${old ? 'change' : 'add'} automation ${automationId}`;
    change(words, { type: 'automation.configured', automationId, automation });
  }
  const listed = rows.get(configured, LIST_KEY)?.automationIds ?? [];
  for (const automationId of listed.filter((id) => !Object.hasOwn(wanted, id)))
    change(`disable automation ${automationId}`, { type: 'automation.configured', automationId });
  const automationIds = Object.keys(wanted).sort();
  if (automationIds.join() !== listed.join()) record({ type: 'automations.listed', automationIds });
}
