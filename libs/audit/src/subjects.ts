import { type Caller, nameOfCaller } from '@onedoor/contracts';
import type { Database } from '@onedoor/db';
import { sql } from 'kysely';

/** The fields by which any service's events say what they are about. */
export interface AnyEvent {
  type: string;
  atMs: number;
  agentId?: string;
  sessionId?: string;
  runId?: string;
  approvalId?: string;
  partId?: string;
  person?: string;
  holder?: Caller;
  run?: { runId: string };
  approval?: { runId: string };
  agent?: { agentId: string };
  outcome?: { refused?: string };
}

export interface Subject {
  agent: string | null;
  person: string | null;
  asked_by: string | null;
  runs_as: string | null;
  session_id: string | null;
  run_id: string | null;
}

/** Most events name only a run, an approval or a part, so whose they are is looked up. */
export async function subjectsOf(db: Database, events: AnyEvent[]): Promise<Subject[]> {
  const [approvalIds, partIds] = [events.map((one) => one.approvalId), events.map((one) => one.partId)];
  const { rows: links } = await sql<{ key: string; runId: string | null }>`
    select key, data->>'runId' as "runId" from approvals where key = any(${distinct(approvalIds)})
    union all select key, data->>'runId' from parts where key = any(${distinct(partIds)})`.execute(db);
  const runIdOf = new Map(links.map(({ key, runId }) => [key, runId ?? undefined]));
  const runIds = events.map(
    (one) => one.runId ?? (one.run ?? one.approval)?.runId ?? runIdOf.get(one.approvalId ?? one.partId ?? ''),
  );

  const found = await db
    .selectFrom('runs')
    .select(['key', 'agent_id', 'session_id', 'person', sql<string>`runs_as`.as('runs_as')])
    .where(sql<boolean>`key = any(${distinct(runIds)})`)
    .execute();
  const runs = new Map(found.map((run) => [run.key, run]));
  return events.map((event, index) => {
    const run = runs.get(runIds[index] ?? '');
    return {
      agent: event.agentId ?? event.agent?.agentId ?? run?.agent_id ?? null,
      person: event.person ?? (event.holder && nameOfCaller(event.holder)) ?? run?.person ?? null,
      asked_by: run?.person ?? null,
      runs_as: run?.runs_as ?? null,
      session_id: event.sessionId ?? run?.session_id ?? null,
      run_id: runIds[index] ?? null,
    };
  });
}

function distinct(ids: (string | undefined)[]): string[] {
  return [...new Set(ids)].filter((id) => id !== undefined);
}
