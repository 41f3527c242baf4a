import { type RunRow, reportOnRoom, spentOn, stateOfAgent } from '@onedoor/contracts';
import { type Database, findRow, roomsOf } from '@onedoor/db';
import { sql } from 'kysely';
import type { DeskTopic } from '../protocol.ts';

/** What a staff desk may know of its agent. It is read aloud in a shared room, so it holds no message or answer. */
export async function deskReport(db: Database, { agentId, desk }: RunRow, topic: DeskTopic): Promise<unknown> {
  if (!desk) throw new Error('Only a staff desk may read this.');
  const [agent, load] = [await findRow(db, 'agents', agentId), await findRow(db, 'loads', agentId)];
  if (!agent) throw new Error(`The agent ${agentId} is not in the database`);

  if (topic === 'health') {
    const unfinished = await db
      .selectFrom('runs')
      .select(['status', sql<number>`count(*)::int`.as('runs')])
      .where('agent_id', '=', agentId)
      .where(sql<boolean>`status in ('queued', 'running', 'input-required') and data->>'desk' is null`)
      .groupBy('status')
      .execute();
    const rooms = (await roomsOf(db, [agentId])).map((row) => ({
      platform: row.platform,
      name: row.name,
      ...reportOnRoom(row),
    }));
    return { agent: agentId, state: stateOfAgent(agent), owner: agent.owner, unfinished, rooms };
  }
  if (topic === 'usage') {
    const digest = agent.definition ?? (await findRow(db, 'types', agent.agentType ?? ''))?.definition;
    const today = spentOn(load, Date.now()) ?? { inputTokens: 0, outputTokens: 0, cost: 0 };
    return { today, limits: (await findRow(db, 'definitions', digest ?? ''))?.limits };
  }
  const runIds = (topic === 'failures' ? load?.failed : load?.finished) ?? [];
  const rows = await db
    .selectFrom('runs')
    .select('data')
    .where(sql<boolean>`key = any(${runIds})`)
    .orderBy('key', 'desc')
    .execute();
  return rows.map(({ data: { runId, status, error, usage, queuedAtMs, finishedAtMs = queuedAtMs, to, job } }) => ({
    runId,
    status,
    source: job?.source.kind ?? to?.platform ?? 'api',
    at: new Date(queuedAtMs).toISOString(),
    seconds: (finishedAtMs - queuedAtMs) / 1000,
    usage,
    error,
  }));
}
