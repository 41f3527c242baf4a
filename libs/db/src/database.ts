import type {
  AgentRow,
  ApprovalRow,
  AutomationRow,
  Definition,
  ExecutionRow,
  FireRow,
  JoinedRoomRow,
  KeyRow,
  KnownAgent,
  LoadRow,
  LoginRow,
  MinuteRow,
  NoteRow,
  Outcome,
  PartRow,
  RoomRow,
  RunRow,
  SettingsRow,
  StepRow,
  SummaryRow,
  WatchRow,
  Workflow,
  WorkflowRow,
} from '@onedoor/contracts';
import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';

const POOL_SIZE = 8;
export const CONNECT_TIMEOUT_MS = 3000;
export const QUERY_TIMEOUT_MS = 30_000;

interface Projected<Row> {
  key: string;
  data: Row;
  due_at_ms: string | null;
}

/** The tables that are read across services. */
export interface Tables {
  checkpoints: { service: string; sequence: string };
  settings: Projected<SettingsRow>;
  definitions: Projected<Definition>;
  types: Projected<{ definition: string }>;
  agents: Projected<AgentRow> & { owner: string };
  logins: Projected<LoginRow>;
  minutes: Projected<MinuteRow>;
  coordinator_outcomes: Projected<{ outcome: Outcome }>;
  loads: Projected<LoadRow>;
  api_keys: Projected<KeyRow>;
  summaries: Projected<SummaryRow>;
  runs: Projected<RunRow> & {
    agent_id: string;
    person: string;
    session_id: string;
    turn: number;
    status: string;
    bytes: number;
  };
  steps: Projected<StepRow> & { run_id: string };
  approvals: Projected<ApprovalRow>;
  notes: Projected<NoteRow> & { agent_id: string; kind: string; private_to: string | null; saved_at_ms: string };
  /** `name` is null for a room that we have left. */
  joined_rooms: Projected<JoinedRoomRow> & { platform: string; name: string | null };
  automations: Projected<AutomationRow> & { agent_id: string; author: string };
  fires: Projected<FireRow>;
  workflows: Projected<WorkflowRow> & { owner: string };
  workflow_definitions: Projected<Workflow>;
  executions: Projected<ExecutionRow> & { workflow_id: string; owner: string };
  watches: Projected<WatchRow> & { agent_id: string; author: string; status: string };
  provisioner_agents: Projected<KnownAgent>;
  rooms: Projected<RoomRow> & { agent_id: string };
  parts: Projected<PartRow> & { status: string };
}

export type Database = Kysely<Tables>;
export type ProjectionName = Exclude<keyof Tables, 'checkpoints'>;

/** Connects on first use, so that a service starts while Postgres is down. */
export function openDatabase(url: string): Database {
  const pool = new pg.Pool({
    connectionString: url,
    max: POOL_SIZE,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: QUERY_TIMEOUT_MS,
  });
  // A broken connection also fails its query, which is where it is handled. Unheard, it would end the process.
  const ignore = (): void => {};
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  return new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
}

/** The sequence of the last commit that a service's tables hold. */
export async function checkpointOf(db: Database, service: string): Promise<number> {
  const row = await db.selectFrom('checkpoints').select('sequence').where('service', '=', service).executeTakeFirst();
  return Number(row?.sequence ?? 0);
}

/** Whether Postgres is away, starting, or has no tables yet. */
export function isOutage(error: Error & { code?: string }): boolean {
  return (
    /^(ECONN|EPIPE|ENOTFOUND|08|57P|53300|42P01)/.test(error.code ?? '') ||
    /Connection terminated|timeout/i.test(error.message)
  );
}
