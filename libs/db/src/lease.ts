import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { CONNECT_TIMEOUT_MS, QUERY_TIMEOUT_MS } from './database.ts';

const PING_INTERVAL_MS = 1500;
const STANDBY_POLL_MS = 250;

const SESSION_SETTINGS = [
  // These free the lock of a frozen holder.
  "idle_session_timeout = '5s'",
  "idle_in_transaction_session_timeout = '5s'",
  "client_connection_check_interval = '1s'",
  // Projections can be rebuilt, so they need not sync.
  'synchronous_commit = off',
  // Every statement here goes by index. A plan made while a table was empty must not scan it once it is large.
  'enable_seqscan = off',
  'plan_cache_mode = force_generic_plan',
  'jit = off',
];

// A holder that froze in mid-query escapes the timeouts above.
const END_FROZEN_HOLDER = `
  select pg_terminate_backend(pid) from pg_locks join pg_stat_activity using (pid)
  where locktype = 'advisory' and granted and objsubid = 2 and datname = current_database()
    and classid = hashtext('onedoor')::oid and objid = hashtext($1)::oid
    and wait_event_type = 'Client' and state_change < now() - interval '10 seconds'`;

/** The connection on which a service holds its advisory lock, reads and projects. Losing one loses the other. */
export class Lease {
  readonly #client: pg.Client;
  #queue: Promise<unknown> = Promise.resolve();
  #ping: NodeJS.Timeout | undefined;

  constructor(url: string, onLost: (error: Error) => void) {
    this.#client = new pg.Client({
      connectionString: url,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: QUERY_TIMEOUT_MS,
    });
    this.#client.on('error', onLost);
  }

  async take(service: string, how: { signal: AbortSignal; onStandby(): void }): Promise<void> {
    await this.#client.connect();
    await this.query({ text: SESSION_SETTINGS.map((setting) => `set ${setting}`).join(';') });
    const tryLock = {
      text: "select pg_try_advisory_lock(hashtext('onedoor'), hashtext($1)) as won",
      values: [service],
    };
    while (!(await this.query<{ won: boolean }>(tryLock))[0]?.won) {
      how.onStandby();
      await this.query({ text: END_FROZEN_HOLDER, values: [service] });
      await sleep(STANDBY_POLL_MS, undefined, { signal: how.signal });
    }
    const ping = (): Promise<unknown> =>
      this.query({ text: 'select 1' }).catch((error) => this.#client.emit('error', error));
    this.#ping = setInterval(ping, PING_INTERVAL_MS);
  }

  /** Queries take turns, since the ping shares the connection. */
  query<Row extends pg.QueryResultRow>(query: pg.QueryConfig): Promise<Row[]> {
    const result = this.#queue.then(async () => (await this.#client.query<Row>(query)).rows);
    this.#queue = result.catch(() => {});
    return result;
  }

  release(): void {
    clearInterval(this.#ping);
    // Not awaited: a frozen Postgres never answers.
    void this.#client.end();
  }
}
