import {
  type Actor,
  type AgentRow,
  type AutomationRow,
  type FireRow,
  idOfFire,
  isAdmin,
  maySeeAutomation,
  maySeeWatch,
  nameOfActor,
  type WatchRow,
} from '@onedoor/contracts';
import { type RawBuilder, sql } from 'kysely';
import type { Database } from './database.ts';
import { findSettings } from './find-row.ts';
import type { Page } from './lists.ts';

export interface Listing<Row> {
  rows: Row[];
  /** Absent after the last page. A page can be short before that. */
  cursor?: string;
}

type Kept = { automations: AutomationRow; watches: WatchRow };

const MAY_SEE = { automations: maySeeAutomation, watches: maySeeWatch } as {
  [Name in keyof Kept]: (...args: [Actor, Kept[Name], AgentRow, Parameters<typeof isAdmin>[1]]) => boolean;
};

/** The query narrows to the rows that could be theirs. The scheduler's own rule then says which are. */
async function listVisible<Name extends keyof Kept>(
  db: Database,
  table: Name,
  by: Actor,
  where: RawBuilder<unknown>,
  { cursor = '', limit, agentId = by.kind === 'asker' ? by.agentId : undefined }: Page & { agentId?: string },
): Promise<Listing<Kept[Name]>> {
  const [name, settings] = [nameOfActor(by), await findSettings(db)];
  const theirs =
    by.kind === 'asker' || isAdmin(by, settings)
      ? sql`true`
      : sql`(kept.author = ${name} or owner = ${name} or agents.data->>'createdBy' = ${name}
          or (agents.data->'operators')::jsonb ? ${name})`;
  const { rows } = await sql<{ key: string; row: Kept[Name]; agent: AgentRow }>`
    select kept.key, kept.data as row, agents.data as agent
    from ${sql.table(table)} kept join agents on agents.key = kept.agent_id
    where ${where} and ${theirs} and kept.key > ${cursor} ${agentId ? sql`and kept.agent_id = ${agentId}` : sql``}
    order by kept.key limit ${limit}`.execute(db);
  return {
    rows: rows.filter(({ row, agent }) => MAY_SEE[table](by, row, agent, settings)).map(({ row }) => row),
    cursor: rows[limit - 1]?.key,
  };
}

export function listAutomations(
  db: Database,
  by: Actor,
  page: Page & { agentId?: string },
): Promise<Listing<AutomationRow>> {
  return listVisible(db, 'automations', by, sql`true`, page);
}

export async function findAutomation(db: Database, by: Actor, id: string): Promise<AutomationRow | undefined> {
  return (await listVisible(db, 'automations', by, sql`kept.key = ${id}`, { limit: 1 })).rows[0];
}

/** The active ones, oldest first. */
export function listWatches(db: Database, by: Actor, page: Page & { agentId?: string }): Promise<Listing<WatchRow>> {
  return listVisible(db, 'watches', by, sql`kept.status = 'active'`, page);
}

export async function findWatch(db: Database, by: Actor, id: string): Promise<WatchRow | undefined> {
  return (await listVisible(db, 'watches', by, sql`kept.key = ${id}`, { limit: 1 })).rows[0];
}

/** Newest first. Those of a deleted automation of the same id are not among them. */
export async function listFires(
  db: Database,
  { automationId, createdAtMs }: AutomationRow,
  { cursor = '~', limit }: Page,
): Promise<Listing<FireRow>> {
  const prefix = `${automationId}/`;
  const rows = await db
    .selectFrom('fires')
    .select(['key', 'data'])
    .where('key', '>=', idOfFire(automationId, createdAtMs))
    .where('key', '<', prefix + cursor)
    .orderBy('key', 'desc')
    .limit(limit)
    .execute();
  return { rows: rows.map(({ data }) => data), cursor: rows[limit - 1]?.key.slice(prefix.length) };
}

/** The first few automations that someone has edited, enabled or disabled against what the config says. */
export async function listOverridden(db: Database, limit: number): Promise<AutomationRow[]> {
  const rows = await db
    .selectFrom('automations')
    .select('data')
    .where(
      sql<boolean>`(data->>'enabledByHand' <> data->>'enabledInFile' or data->>'edited' = 'true') and data->>'removed' is null`,
    )
    .orderBy('key')
    .limit(limit)
    .execute();
  return rows.map(({ data }) => data);
}
