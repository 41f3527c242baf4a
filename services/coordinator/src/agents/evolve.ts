import type { AgentRow } from '@onedoor/contracts';
import type { SliceEvolvers } from '../decision.ts';
import { agents, apiKeys, definitions, SETTINGS_KEY, settings, types } from './tables.ts';

const stopped = (agent: AgentRow): Partial<AgentRow> => ({ stops: agent.stops + 1, sweepPage: 0 });

export const agentEvolvers = {
  'settings.changed': (event, rows) =>
    rows.put(settings, SETTINGS_KEY, {
      ...event.settings,
      agentIds: event.agentIds,
      typeIds: event.typeIds,
      listenersByHand: rows.get(settings, SETTINGS_KEY)?.listenersByHand,
      workflowsByHand: rows.get(settings, SETTINGS_KEY)?.workflowsByHand,
    }),
  'definition.recorded': (event, rows) => rows.put(definitions, event.digest, event.definition),
  'type.defined': (event, rows) => rows.put(types, event.typeId, { definition: event.definition }),
  'type.removed': (event, rows) => rows.patch(types, event.typeId, { removed: true }),

  'agent.defined'({ agent }, rows) {
    const { revision = 0, enabled = true, stops = 0, sweepPage, overrides } = rows.get(agents, agent.agentId) ?? {};
    rows.put(agents, agent.agentId, { ...agent, revision: revision + 1, enabled, stops, sweepPage, overrides });
  },
  // Its runs finish on the definition that they started with.
  'agent.removed': ({ agentId }, rows) => rows.patch(agents, agentId, { removed: true }),
  'agent.switched': ({ agentId, enabled }, rows) =>
    rows.patch(agents, agentId, { enabled, ...(!enabled && stopped(rows.need(agents, agentId))) }),
  'agent.retired': ({ agentId }, rows) =>
    rows.patch(agents, agentId, { retired: true, ...stopped(rows.need(agents, agentId)) }),
  // The channel-provisioner takes it from here.
  'room.requested': () => {},
  'agent.swept'({ agentId, pageWasLast }, rows) {
    const { sweepPage = 0 } = rows.need(agents, agentId);
    rows.patch(agents, agentId, { sweepPage: pageWasLast ? undefined : sweepPage + 1 });
  },

  'key.created': ({ keyId, hash, holder, atMs }, rows) =>
    rows.put(apiKeys, keyId, { keyId, hash, holder, createdAtMs: atMs }),
  'key.revoked': ({ keyId }, rows) => rows.patch(apiKeys, keyId, { revoked: true }),
} satisfies SliceEvolvers;
