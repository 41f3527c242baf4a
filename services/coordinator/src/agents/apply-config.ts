import {
  type CommandOf,
  type CoordinatorEvent,
  type Definition,
  digestOfValue,
  type Outcome,
  refuse,
} from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { changeAutomations } from '../jobs/configured.ts';
import { changeWorkflows } from '../jobs/workflows.ts';
import { agents, definitions, settingsOf, types } from './tables.ts';

/** Records only what differs, so that applying the same file again changes nothing. */
export function applyConfig({ definitions: wanted, dryRun }: CommandOf<'config.apply'>, decision: Decision): Outcome {
  const events: CoordinatorEvent[] = [];
  const changes: string[] = [];
  const change = (words: string, event: CoordinatorEvent): void => {
    changes.push(words);
    events.push(event);
  };
  const recorded = new Set<string>();
  const record = (definition: Definition): string => {
    if (definition.desk) record(definition.desk);
    const digest = digestOfValue(definition);
    if (!recorded.has(digest) && !decision.get(definitions, digest)) {
      events.push({ type: 'definition.recorded', digest, definition });
    }
    recorded.add(digest);
    return digest;
  };

  for (const [typeId, definition] of Object.entries(wanted.types)) {
    const digest = record(definition);
    const old = decision.get(types, typeId);
    if (old?.definition === digest && !old.removed) continue;
    change(`${old ? 'change' : 'add'} type ${typeId}`, { type: 'type.defined', typeId, definition: digest });
  }
  for (const [agentId, { name, owner, definition }] of Object.entries(wanted.agents)) {
    const digest = record(definition);
    const old = decision.get(agents, agentId);
    if (old?.agentType) {
      return refuse(
        'conflict',
        `An agent "${agentId}" was born from the type ${old.agentType}. Give the one in the config another id.`,
      );
    }
    if (old?.definition === digest && old.name === name && old.owner === owner && !old.removed) continue;
    const agent = { agentId, name, owner, definition: digest };
    change(`${old ? 'change' : 'add'} agent ${agentId}`, { type: 'agent.defined', agent });
  }

  const old = settingsOf(decision);
  const ids = { agentIds: Object.keys(wanted.agents).sort(), typeIds: Object.keys(wanted.types).sort() };
  for (const agentId of old?.agentIds ?? []) {
    if (!Object.hasOwn(wanted.agents, agentId)) change(`disable agent ${agentId}`, { type: 'agent.removed', agentId });
  }
  for (const typeId of old?.typeIds ?? []) {
    if (!Object.hasOwn(wanted.types, typeId)) change(`disable type ${typeId}`, { type: 'type.removed', typeId });
  }
  if (
    digestOfValue({ ...old, listenersByHand: undefined, workflowsByHand: undefined }) !==
    digestOfValue({ ...wanted.settings, ...ids })
  ) {
    change('change settings', { type: 'settings.changed', settings: wanted.settings, ...ids });
  }
  changeAutomations(wanted.automations, decision, change, (event) => events.push(event));
  changeWorkflows(wanted.workflows, decision, change);

  if (!dryRun) for (const event of events) decision.emit(event);
  return { result: { changes } };
}
