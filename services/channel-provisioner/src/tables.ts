import type { KnownAgent, RoomPlan, RoomRow } from '@onedoor/contracts';
import type { Table } from '@onedoor/log';
import { nextTask, type Task } from './next-task.ts';

export interface RoomEffect {
  kind: 'room';
  row: RoomRow;
  task: Task;
}

export interface ReviewEffect {
  kind: 'review';
  round: number;
  after: string;
}

/** A change that touches many agents is recorded here, and then applied to them a page at a time. */
export interface ReviewRow {
  platforms: string[];
  round: number;
  /** The last agent that was reviewed. Absent when the review is over. */
  after?: string;
}

export const REVIEW_KEY = 'review';

export const knownAgents: Table<KnownAgent> = { name: 'provisioner_agents' };
/** By a definition's digest, and by `type:ID`. */
export const plans: Table<RoomPlan> = { name: 'provisioner_plans' };

export const reviews: Table<ReviewRow, ReviewEffect> = {
  name: 'provisioner_reviews',
  effect: ({ round, after }) =>
    after === undefined ? undefined : { id: `${round}/${after}`, kind: 'review', round, after },
};

/** By platform and agent, so that an agent has one room on each platform. */
export const rooms: Table<RoomRow, RoomEffect> = {
  name: 'rooms',
  columns: ({ agentId }) => ({ agent_id: agentId }),
  dueAtMs: (row) => row.pausedUntilMs,
  effect(row) {
    const task = nextTask(row);
    return task && { id: String(row.version), kind: 'room', row, task };
  },
};

/** By platform and room, so that a room has one agent. */
export const bindings: Table<{ agentId: string }> = {
  name: 'bindings',
  columns: ({ agentId }) => ({ agent_id: agentId }),
};

/** Every name that one of our rooms has had, or is being created with. No other agent may try it. */
export const roomNames: Table<{ agentId: string }> = { name: 'room_names' };
