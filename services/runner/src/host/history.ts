import { MAX_HISTORY_BYTES, MAX_HISTORY_TURNS, type Offer, type RunRow, type SummaryRow } from '@onedoor/contracts';
import { type Database, readTogether } from '@onedoor/db';
import { sql } from 'kysely';

/** A model's history is summarised, not cut, so it must see more of it than a module does. */
const MAX_SUMMARISED_BYTES = 8 * MAX_HISTORY_BYTES;
const MAX_SESSIONS_PER_QUERY = 25;

export type PastRun = Pick<RunRow, 'turn' | 'person' | 'asked' | 'earlier' | 'response'>;

export interface History {
  summary: SummaryRow | null;
  /** The latest turns after the summary, oldest first, up to the one that crosses the limit on bytes. */
  runs: PastRun[];
}

export type HistoryReader = (wanted: Offer & { summarised: boolean }) => Promise<History | undefined>;

/** Gives undefined while the tables are behind the offer. The cost of a read does not grow with its session. */
export function historyReader(db: Database): HistoryReader {
  return readTogether(async (offers) => {
    const wanted = offers.map(({ run: { sessionId, turn }, position, summarised }, place) => {
      const bytes = summarised ? MAX_SUMMARISED_BYTES : MAX_HISTORY_BYTES;
      return { place, session: sessionId, turn, position, summarised, bytes };
    });
    // The checkpoint is read in the same statement, since Postgres can come back from a crash behind where it was.
    const { rows } = await sql<History & { place: number }>`
      select place, summaries.data as summary, (
        select coalesce(json_agg(json_strip_nulls(to_json(past)) order by latest.turn), '[]') from (
          select data, turn, sum(bytes) over (order by turn desc) - bytes as newer_bytes
          from runs
          where session_id = wanted.session and turn < wanted.turn and status in ('completed', 'failed')
            and turn > coalesce((summaries.data->>'throughTurn')::int, 0)
          order by turn desc limit ${MAX_HISTORY_TURNS}
        ) latest, json_to_record(data) past (turn int, person text, asked json, earlier text, response text)
        where newer_bytes < wanted.bytes
      ) as runs
      from json_to_recordset(${JSON.stringify(wanted)})
        wanted (place int, session text, turn int, position bigint, summarised boolean, bytes int)
      left join lateral (select data from summaries where key = wanted.session and summarised limit 1) summaries on true
      where wanted.position <= (select sequence from checkpoints where service = 'coordinator')`.execute(db);
    return wanted.map(({ place }) => rows.find((row) => row.place === place));
  }, MAX_SESSIONS_PER_QUERY);
}
