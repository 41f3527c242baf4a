import { MAX_HISTORY_TURNS, type RunRow } from '@onedoor/contracts';
import type { Database } from '@onedoor/db';
import { sql } from 'kysely';

export type PastRun = Pick<RunRow, 'turn' | 'person' | 'asked' | 'earlier' | 'response'>;

/** The session's latest turns, oldest first, up to the one that crosses `maxBytes`. Its cost does not grow with the session. */
export async function readHistory(
  db: Database,
  run: RunRow,
  bounds: { afterTurn: number; maxBytes: number },
): Promise<PastRun[]> {
  const { rows } = await sql<{ data: RunRow }>`
    select data from (
      select data, turn, sum(bytes) over (order by turn desc) - bytes as newer_bytes
      from runs
      where session_id = ${run.sessionId} and turn < ${run.turn} and turn > ${bounds.afterTurn}
        and status in ('completed', 'failed')
      order by turn desc limit ${MAX_HISTORY_TURNS}
    ) latest where newer_bytes < ${bounds.maxBytes} order by turn`.execute(db);
  return rows.map(({ data }) => data);
}
