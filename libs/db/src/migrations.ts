import { OnedoorError } from '@onedoor/contracts';
import { type Kysely, type Migration, Migrator, sql } from 'kysely';
import type { Database } from './database.ts';

interface Projection {
  /** Columns beside `key`, `data`, `due_at_ms` and `open`, for what is queried. */
  columns?: string[];
  indexes?: string[];
}

const DUE = '(due_at_ms) where due_at_ms is not null';
const OPEN = '(key) where open';

// The primary key is the only constraint, since a row that Postgres refused would block every replay.
function createProjections(projections: Record<string, Projection>): string {
  return Object.entries(projections)
    .flatMap(([name, { columns = [], indexes = [] }]) => [
      `create table ${name} (${['key text collate "C" primary key', 'data json', 'due_at_ms bigint', 'open boolean', ...columns]})`,
      ...indexes.map((index) => `create index on ${name} ${index}`),
    ])
    .join(';\n');
}

export const STATEMENTS: Record<string, string> = {
  '001-checkpoints':
    'create table checkpoints (service text primary key, sequence bigint, commit_id text, counter bigint)',
  '002-coordinator': createProjections({
    coordinator_outcomes: {},
    settings: {},
    definitions: {},
    types: {},
    agents: { columns: ['owner text'], indexes: ['(owner)', OPEN] },
    loads: { indexes: [DUE] },
    backlog: {},
    configured: {},
    api_keys: {},
    people: {},
    rates: {},
    threads: {},
    chains: {},
    taken_threads: {},
    enclosures: {},
    workflow_digests: {},
    held: { indexes: [OPEN] },
    routes: {},
    conversations: {},
    summaries: {},
    runs: {
      columns: [
        'agent_id text collate "C"',
        'session_id text collate "C"',
        'turn integer',
        'status text',
        'bytes integer',
        'person text',
        'runs_as text',
        'origin text',
      ],
      indexes: [
        '(session_id, turn)',
        "(person, key) where origin = 'chat'",
        "(key) where origin = 'chat' and person = runs_as",
        "(agent_id) where status in ('queued', 'running', 'input-required')",
        DUE,
        OPEN,
      ],
    },
    steps: { columns: ['run_id text collate "C"'], indexes: ['(run_id)'] },
    approvals: { columns: ['run_id text collate "C"'], indexes: ['(run_id)', DUE] },
    logins: {},
    minutes: {},
    notes: {
      columns: ['agent_id text', 'kind text', 'private_to text', 'saved_at_ms bigint'],
      indexes: ['(agent_id, kind, saved_at_ms)'],
    },
  }),
  '003-outbox': createProjections({
    outbox_outcomes: {},
    lanes: {},
    holds: {},
    redirects: {},
    cards: {},
    previews: { indexes: [DUE, OPEN] },
    stages: {},
    mailing: {},
    digests: {},
    parts: { columns: ['status text'], indexes: ["(key) where status = 'dead'", DUE, OPEN] },
  }),
  '004-channel-provisioner': createProjections({
    provisioner_outcomes: {},
    provisioner_agents: {},
    provisioner_plans: {},
    provisioner_reviews: {},
    rooms: { columns: ['agent_id text'], indexes: ['(agent_id)', DUE, OPEN] },
    bindings: { columns: ['agent_id text'], indexes: ['(agent_id)'] },
    room_names: {},
    presences: {},
    subscriptions: { indexes: [DUE, OPEN] },
    subscription_names: {},
    joined_rooms: { columns: ['platform text', 'name text'], indexes: ['(platform, name)', OPEN] },
  }),
  '010-scheduler': createProjections({
    scheduler_outcomes: {},
    scheduler_settings: {},
    workflows: { columns: ['owner text'], indexes: [DUE] },
    workflow_definitions: {},
    workflow_threads: {},
    executions: { columns: ['workflow_id text', 'owner text'], indexes: ['(workflow_id, key)', '(owner, key)'] },
    reviews: {},
    errands: { indexes: [OPEN] },
    scheduler_agents: {},
    scheduler_profiles: {},
    scheduler_types: { indexes: [DUE] },
    scheduler_members: {},
    scheduler_rooms: {},
    jobs: { indexes: [OPEN] },
    posts: { indexes: [OPEN] },
    automations: { columns: ['agent_id text collate "C"', 'author text'], indexes: ['(agent_id)', DUE] },
    automation_authors: {},
    fires: {},
    watches: {
      columns: ['agent_id text collate "C"', 'author text', 'status text'],
      indexes: ["(key) where status = 'active'", DUE],
    },
    watchers: {},
  }),
};

export async function migrate(db: Database): Promise<void> {
  const migrations = Object.fromEntries(
    Object.entries(STATEMENTS).map(([name, statements]): [string, Migration] => [
      name,
      { up: async (target: Kysely<unknown>) => void (await sql.raw(statements).execute(target)) },
    ]),
  );
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => migrations } }).migrateToLatest();
  if (error instanceof Error && error.message.startsWith('corrupted migrations')) {
    const message = 'A newer Onedoor has migrated this database. Upgrade Onedoor, or give it an empty database.';
    throw new OnedoorError('db.newer_schema', message, { cause: error });
  }
  if (error) throw error;
}
