import {
  type AgentRow,
  type Definition,
  digestOfValue,
  type KeyRow,
  type RunRow,
  type SettingsRow,
} from '@onedoor/contracts';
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
  /** This is its staff desk. */
  desk?: true;
}

export function findAgent(rows: RowReader, agentId: string | undefined): CurrentAgent | undefined {
  const agent = agentId === undefined ? undefined : rows.get(agents, agentId);
  if (!agent) return undefined;
  const type = agent.agentType === undefined ? undefined : rows.need(types, agent.agentType);
  const digest = type?.definition ?? agent.definition ?? '';
  const available = agent.enabled && !agent.retired && !agent.removed && !type?.removed;
  return { agent, digest, definition: rows.need(definitions, digest), available };
}

/** Who answers in an agent's own room: its desk, even while the agent is off; or the agent itself, if it has none. */
export function deskOf(current: CurrentAgent): CurrentAgent {
  const { agent, definition } = current;
  if (!definition.desk) return current;
  return {
    agent,
    digest: digestOfValue(definition.desk),
    definition: definition.desk,
    available: !agent.retired,
    desk: true,
  };
}

/** Whether its agent was switched off after this run was queued. */
export function isOvertaken(rows: RowReader, { agentId, stops }: RunRow): boolean {
  return stops !== undefined && stops < rows.need(agents, agentId).stops;
}

/** Whoever a run belongs to, as they are now. */
export function agentOfRun(rows: RowReader, run: RunRow): CurrentAgent | undefined {
  const current = findAgent(rows, run.agentId);
  return current && run.desk ? deskOf(current) : current;
}
