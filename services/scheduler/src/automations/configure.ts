import { nextFire } from '@onedoor/config';
import {
  AutomationFacts,
  type AutomationRow,
  type ConfiguredAutomation,
  digestOf,
  digestOfValue,
  isEnabled,
  type Work,
} from '@onedoor/contracts';
import { knownAgents, knownTypes, profileOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { automations } from './tables.ts';

const FROM_FILE = { author: 'operator', as: { kind: 'operator' } } as const;

/** Records an automation if it differs. Its next fire stays where it is unless its schedule has changed. */
export function define(automation: AutomationFacts, work: Work, decision: Decision): void {
  const old = decision.get(automations, automation.automationId);
  const wanted = digestOfValue([automation, work.task, work.playbook]);
  if (old && !old.removed && digestOfValue([AutomationFacts.parse(old), old.task, old.playbook]) === wanted) return;
  decision.emit({ type: 'automation.defined', automation, content: work });
  reschedule(automation.automationId, old, decision);
}

/** An edit stands over the file, unless the automation left it meanwhile or is now another agent's. */
function defineFromFile(automation: AutomationFacts, work: Work, decision: Decision): void {
  const old = decision.get(automations, automation.automationId);
  if (!old?.inFile || old.removed || old.agentId !== automation.agentId) define(automation, work, decision);
  else if (digestOfValue(old.inFile) !== digestOfValue({ ...automation, ...work })) {
    decision.emit({ type: 'automation.refiled', automation, content: work });
    reschedule(automation.automationId, old, decision);
  }
}

export function revertEdit(row: AutomationRow, person: string, decision: Decision): void {
  if (!row.edited || row.removed) return;
  decision.emit({ type: 'automation.reverted', automationId: row.automationId, person });
  reschedule(row.automationId, row, decision);
}

export function reschedule(automationId: string, before: AutomationRow | undefined, decision: Decision): void {
  const row = decision.need(automations, automationId);
  const timing = (one: AutomationRow): string => digestOfValue([isEnabled(one), one.schedule, one.offsetMs]);
  if (before && timing(before) === timing(row)) return;
  const { schedule, offsetMs = 0 } = row;
  // An interval has no fixed times, so it is spread by where it starts.
  const startMs = decision.nowMs + ('everyMs' in schedule ? offsetMs % schedule.everyMs : 0);
  const nextAtMs = isEnabled(row) ? nextFire(schedule, startMs, offsetMs) : undefined;
  if (nextAtMs !== row.nextAtMs) decision.emit({ type: 'automation.scheduled', automationId, nextAtMs });
}

function remove(automationId: string, decision: Decision): void {
  const old = decision.get(automations, automationId);
  if (old && !old.removed) decision.emit({ type: 'automation.removed', automationId });
}

export function configureAutomation(
  automationId: string,
  configured: ConfiguredAutomation | undefined,
  decision: Decision,
): void {
  if (!configured) {
    remove(automationId, decision);
    return;
  }
  const { agentId, plan, work, enabled: enabledInFile } = configured;
  // The file takes over the id, and with it nothing of what another author chose or was told.
  if ((decision.get(automations, automationId)?.origin ?? 'config') !== 'config')
    decision.emit({ type: 'automation.deleted', automationId, person: FROM_FILE.author });
  defineFromFile({ ...plan, ...FROM_FILE, automationId, agentId, origin: 'config', enabledInFile }, work, decision);
}

/** Brings an agent's automations in line with those that its type carries. */
export function inheritAutomations(agentId: string, decision: Decision): void {
  const agent = decision.need(knownAgents, agentId);
  if (agent.agentType === undefined) return;
  const wanted = new Map(Object.entries((!agent.retired && profileOf(decision, agent)?.automations) || {}));
  for (const name of decision.need(knownTypes, agent.agentType).carried) {
    const automationId = `${agentId}.${name}`;
    const carried = wanted.get(name);
    if (!carried) {
      remove(automationId, decision);
      continue;
    }
    const { plan, work, enabled: enabledInFile, spreadMs } = carried;
    const offsetMs = Number.parseInt(digestOf(automationId).slice(0, 12), 16) % Math.max(1, spreadMs);
    defineFromFile(
      { ...plan, ...FROM_FILE, automationId, agentId, origin: 'type', enabledInFile, offsetMs },
      work,
      decision,
    );
  }
}
