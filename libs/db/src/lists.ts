import {
  type AgentRow,
  type ApprovalRow,
  type Caller,
  isAdmin,
  nameOfCaller,
  type RoomRow,
  reportOnRoom,
} from '@onedoor/contracts';
import { sql } from 'kysely';
import type { Database } from './database.ts';
import { findSettings } from './find-row.ts';

export interface Page {
  /** The key of the last row of the page before. */
  cursor?: string;
  limit: number;
}

/** The pending requests that this caller may decide, oldest first. */
export async function listPendingApprovals(
  db: Database,
  caller: Caller,
  { cursor = '', limit }: Page,
): Promise<ApprovalRow[]> {
  const rows = await db
    .selectFrom('approvals')
    .select('data')
    // Only a pending one has a timer.
    .where('due_at_ms', 'is not', null)
    .where('key', '>', cursor)
    .$if(caller.kind !== 'operator', (query) =>
      query.where(sql<boolean>`(data->'approvers')::jsonb ? ${nameOfCaller(caller)}`),
    )
    .orderBy('key')
    .limit(limit)
    .execute();
  return rows.map(({ data }) => data);
}

/** The agents that this caller may manage, by id. */
export async function listAgents(db: Database, caller: Caller, { cursor = '', limit }: Page): Promise<AgentRow[]> {
  const name = nameOfCaller(caller);
  const theirs =
    caller.kind === 'app'
      ? sql<boolean>`(data->>'createdBy' = ${name} and data->>'agentType' = any(${caller.types}))`
      : sql<boolean>`(owner = ${name} or (data->'operators')::jsonb ? ${name})`;
  const rows = await db
    .selectFrom('agents')
    .select('data')
    .where('key', '>', cursor)
    .$if(!isAdmin(caller, await findSettings(db)), (query) => query.where(theirs))
    .orderBy('key')
    .limit(limit)
    .execute();
  return rows.map(({ data }) => data);
}

export async function roomsOf(db: Database, agentIds: string[]): Promise<RoomRow[]> {
  const rows = await db
    .selectFrom('rooms')
    .select('data')
    .where(sql<boolean>`agent_id = any(${agentIds})`)
    .orderBy('key')
    .execute();
  return rows.map(({ data }) => data).filter((row) => reportOnRoom(row).state !== 'none');
}
