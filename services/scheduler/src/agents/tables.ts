import type { AgentFacts, Author, Settings } from '@onedoor/contracts';
import type { RowReader, Table } from '@onedoor/log';
import type { SliceEvolvers } from '../decision.ts';
import type { Profile } from '../events.ts';

// A decider reads only its own tables, so the scheduler keeps a copy of what it needs to know of agents.

export interface KnownAgent extends Omit<AgentFacts, 'data'> {
  retired?: boolean;
}

export interface KnownType {
  /** Absent once it has left the config. */
  definition?: string;
  /** How many agents were born from it. */
  members: number;
  /** How many of them have its latest automations. Absent once all have. */
  reviewed?: number;
  /** The name of every automation that it has carried. */
  carried: string[];
}

const SETTINGS_KEY = 'settings';

export const settings: Table<Settings> = { name: 'scheduler_settings' };
export const knownAgents: Table<KnownAgent> = { name: 'scheduler_agents' };
/** By a definition's digest. */
export const profiles: Table<Profile> = { name: 'scheduler_profiles' };
export const knownTypes: Table<KnownType> = {
  name: 'scheduler_types',
  dueAtMs: ({ reviewed }) => (reviewed === undefined ? undefined : 0),
};
/** By agent: its room on each platform. */
export const ownRooms: Table<Record<string, string>> = { name: 'scheduler_rooms' };
export const members: Table<{ agentId: string }> = { name: 'scheduler_members' };

export const keyOfMember = (typeId: string, index: number): string => `${typeId}/${index}`;

export function settingsOf(rows: RowReader): Settings | undefined {
  return rows.get(settings, SETTINGS_KEY);
}

export function profileOf(rows: RowReader, { agentType, definition }: KnownAgent): Profile | undefined {
  const digest = agentType === undefined ? definition : rows.get(knownTypes, agentType)?.definition;
  return digest === undefined ? undefined : rows.get(profiles, digest);
}

export function authorOf(rows: RowReader, agentId: string): Author | undefined {
  const agent = rows.get(knownAgents, agentId);
  return agent && { name: agent.name, icon: profileOf(rows, agent)?.icon };
}

export const agentEvolvers = {
  'settings.noted': (event, rows) => rows.put(settings, SETTINGS_KEY, event.settings),
  'profile.noted': ({ digest, profile }, rows) => rows.put(profiles, digest, profile),
  'type.noted'({ typeId, definition, review }, rows) {
    const old = rows.get(knownTypes, typeId) ?? { members: 0, carried: [] };
    const names = definition === undefined ? [] : Object.keys(rows.need(profiles, definition).automations);
    const carried = [...new Set([...old.carried, ...names])];
    rows.put(knownTypes, typeId, { ...old, definition, carried, ...(review && { reviewed: 0 }) });
  },
  'type.reviewed'({ typeId, agents }, rows) {
    const done = agents >= rows.need(knownTypes, typeId).members;
    rows.patch(knownTypes, typeId, { reviewed: done ? undefined : agents });
  },
  'agent.noted'({ agent }, rows) {
    const { agentId, agentType } = agent;
    const old = rows.get(knownAgents, agentId);
    rows.put(knownAgents, agentId, agent);
    if (old || agentType === undefined) return;
    const index = rows.need(knownTypes, agentType).members;
    rows.put(members, keyOfMember(agentType, index), { agentId });
    rows.patch(knownTypes, agentType, { members: index + 1 });
  },
  'agent.dropped': ({ agentId }, rows) => rows.patch(knownAgents, agentId, { retired: true }),
  'agent.housed'({ agentId, platform, room }, rows) {
    const { [platform]: _old, ...others } = rows.get(ownRooms, agentId) ?? {};
    rows.put(ownRooms, agentId, room ? { ...others, [platform]: room } : others);
  },
} satisfies SliceEvolvers;
