import { type Caller, isAdmin, nameOfCaller, type RunRow } from '@onedoor/contracts';
import { type RawBuilder, sql } from 'kysely';
import type { Database } from './database.ts';
import { findSettings } from './find-row.ts';
import type { Page } from './lists.ts';

/** An index by person would tax every turn. Instead a page looks through this many runs, and may come back short. */
const RUNS_SEARCHED_PER_PAGE = 25_000;

/** `maySeeRun`, as a condition on the runs of this alias. */
export type Visible = (alias: string) => RawBuilder<boolean>;

export async function visibleTo(db: Database, caller: Caller): Promise<Visible> {
  if (caller.kind === 'app') return (alias) => sql`${sql.id(alias)}.data->>'app' = ${caller.name}`;
  if (isAdmin(caller, await findSettings(db))) return () => sql`true`;
  return (alias) => sql`${nameOfCaller(caller)} in (${sql.id(alias)}.person, ${sql.id(alias)}.runs_as)`;
}

export interface SessionQuery extends Page {
  /** Only those that this caller held in the console or at a terminal, which have an index of their own. */
  chats: boolean;
  agent?: string;
}

export interface SessionList {
  sessions: { first: RunRow; latest: RunRow }[];
  nextCursor?: string;
}

/** The most recently used first. A session is described by those of its runs that the caller may see. */
export async function listSessions(db: Database, caller: Caller, query: SessionQuery): Promise<SessionList> {
  const { cursor = '~', limit, chats, agent } = query;
  const visible = await visibleTo(db, caller);
  const older = db.selectFrom('runs').select('key').where('key', '<', cursor).orderBy('key', 'desc');
  const floor = chats ? undefined : await older.offset(RUNS_SEARCHED_PER_PAGE).limit(1).executeTakeFirst();
  // The operator asks as each agent's owner.
  const asker = caller.kind === 'operator' ? sql`runs_as` : nameOfCaller(caller);
  const scope = chats ? sql`origin = 'chat' and person = ${asker}` : sql`key >= ${floor?.key ?? ''}`;

  // The subquery on `later` has a limit, so that it is an index probe for each row and never a join of two scans.
  const { rows } = await sql<{ first: RunRow; latest: RunRow }>`
    select latest.data as latest, (
      select data from runs earliest where session_id = latest.session_id and ${visible('earliest')} order by turn limit 1
    ) as first
    from runs latest
    where key < ${cursor} and ${scope} and ${visible('latest')} and ${agent ? sql`agent_id = ${agent}` : sql`true`}
      and turn = (
        select turn from runs later where session_id = latest.session_id and ${visible('later')} order by turn desc limit 1
      )
    order by key desc limit ${limit}`.execute(db);
  return { sessions: rows, nextCursor: rows[limit - 1]?.latest.runId ?? floor?.key };
}

/** A session's runs in order: the first `limit` after a turn, or else the last `limit` before one. */
export async function runsOfSession(
  db: Database,
  visible: Visible,
  sessionId: string,
  range: { limit: number; after?: number; before?: number },
): Promise<RunRow[]> {
  const { limit, after, before } = range;
  const rows = await db
    .selectFrom('runs')
    .select('data')
    .where('session_id', '=', sessionId)
    .where(visible('runs'))
    .where('turn', '>', after ?? 0)
    .$if(before !== undefined, (select) => select.where('turn', '<', before ?? 0))
    .orderBy('turn', after === undefined ? 'desc' : 'asc')
    .limit(limit)
    .execute();
  return rows.map(({ data }) => data).sort((a, b) => a.turn - b.turn);
}

/** For each session, a text that changes whenever a run past its given turn, or one of that run's steps, does. */
export async function versionsOfSessions(
  db: Database,
  wanted: { sessionId: string; afterTurn: number }[],
): Promise<string[]> {
  const [sessionIds, turns] = [wanted.map(({ sessionId }) => sessionId), wanted.map(({ afterTurn }) => afterTurn)];
  const { rows } = await sql<{ version: string | null }>`
    select (
      select string_agg(concat(runs.xmin, (select string_agg(xmin::text, '') from steps where run_id = runs.key)), ' ')
      from runs where session_id = wanted.session_id and turn > wanted.after_turn
    ) as version
    from unnest(${sessionIds}::text[], ${turns}::integer[]) with ordinality wanted (session_id, after_turn, place)
    order by place`.execute(db);
  return rows.map(({ version }) => version ?? '');
}
