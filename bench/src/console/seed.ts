import type { Onedoor } from '../systems/onedoor.ts';
import { queryNumber } from '../systems/stores.ts';

const TURNS_PER_SESSION = 4;
const PEOPLE = 500;

/**
 * Fills Postgres with copies of a real run, from many people, one in ten from the console; and with a busy day's
 * figures. The copies are not in the log. Their ids sort before the real ones.
 */
export async function seedRuns(onedoor: Onedoor, count: number): Promise<{ runId: string; sessionId: string }> {
  await queryNumber(
    onedoor,
    `with real as (select *, data->>'sessionId' as old_session, person as old_person from runs where status = 'completed' limit 1),
    made as (
      select 'run_0' || lpad(n::text, 12, '0') as id, 'ses_' || n / ${TURNS_PER_SESSION} as session, n % ${TURNS_PER_SESSION} + 1 as place,
        'person' || n / ${TURNS_PER_SESSION} % ${PEOPLE} || '@example.com' as asker, n / ${TURNS_PER_SESSION * PEOPLE} % 10 = 0 as is_chat
      from generate_series(0, ${count - 1}) n
    )
    insert into runs (key, data, agent_id, session_id, turn, status, bytes, person, runs_as, origin)
    select id, replace(replace(replace(data::text, key, id), old_session, session), old_person, asker)::json,
      agent_id, session, place, status, bytes, asker, runs_as, case when is_chat then 'chat' else origin end
    from real, made`,
  );
  await queryNumber(
    onedoor,
    `insert into minutes (key, data)
    select (key::bigint - n)::text, data from (select * from minutes order by key limit 1) first, generate_series(1, 1440) n`,
  );
  await queryNumber(onedoor, 'vacuum analyze');
  return { runId: `run_0${'4'.padStart(12, '0')}`, sessionId: 'ses_1' };
}
