import type { AgentRow, Definition, KeyRow, SettingsRow } from '@onedoor/contracts';
import type { RowReader, Table } from '@onedoor/log';

export interface Sweep {
  kind: 'sweep';
  agentId: string;
  stops: number;
}

export const SETTINGS_KEY = 'settings';

export const settings: Table<SettingsRow> = { name: 'settings' };
export const definitions: Table<Definition> = { name: 'definitions' };
export const types: Table<{ definition: string; removed?: boolean }> = { name: 'types' };
export const apiKeys: Table<KeyRow> = { name: 'api_keys' };

export const agents: Table<AgentRow, Sweep> = {
  name: 'agents',
  columns: ({ owner }) => ({ owner }),
  effect: ({ agentId, stops, sweepPage }) =>
    sweepPage === undefined ? undefined : { id: `${stops}/${sweepPage}`, kind: 'sweep', agentId, stops },
};

export function settingsOf(rows: RowReader): SettingsRow | undefined {
  return rows.get(settings, SETTINGS_KEY);
}

/** An agent as it is now, with what a new run of it needs. */
export interface CurrentAgent {
  agent: AgentRow;
  digest: string;
  definition: Definition;
  available: boolean;
}

export function findAgent(rows: RowReader, agentId: string | undefined): CurrentAgent | undefined {
  const agent = agentId === undefined ? undefined : rows.get(agents, agentId);
  if (!agent) return undefined;
  const type = agent.agentType === undefined ? undefined : rows.need(types, agent.agentType);
  const digest = type?.definition ?? agent.definition ?? '';
  const available = agent.enabled && !agent.removed && !type?.removed;
  return { agent, digest, definition: rows.need(definitions, digest), available };
}
