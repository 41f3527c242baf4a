import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Caller,
  type ExecutionRow,
  isAdmin,
  nameOfCaller,
  type Workflow,
  type WorkflowRow,
} from '@onedoor/contracts';
import { sql } from 'kysely';
import type { Database } from './database.ts';
import { findSettings } from './find-row.ts';
import type { Page } from './lists.ts';

// A workflow and its executions are for its owner and the admins.

const SWITCH_WAIT_MS = 10_000;
const SWITCH_POLL_MS = 50;

export const SWITCH_PENDING =
  'The switch is stored, but the scheduler has not taken it in yet. Check that it is running.';

export interface FoundWorkflow {
  row: WorkflowRow;
  workflow: Workflow;
}

/** Undefined for an admin, who sees everyone's. */
async function ownerFor(db: Database, caller: Caller): Promise<string | undefined> {
  return isAdmin(caller, await findSettings(db)) ? undefined : nameOfCaller(caller);
}

/** By id. `id` picks one. */
export async function listWorkflows(
  db: Database,
  caller: Caller,
  { cursor = '', limit, id }: Page & { id?: string },
): Promise<FoundWorkflow[]> {
  const owner = await ownerFor(db, caller);
  let query = db
    .selectFrom('workflows')
    .innerJoin('workflow_definitions as defined', (join) =>
      join.on('defined.key', '=', sql`workflows.data->>'definition'`),
    )
    .select(['workflows.data as row', 'defined.data as workflow'])
    .where('workflows.key', '>', cursor);
  if (id) query = query.where('workflows.key', '=', id);
  if (owner) query = query.where('owner', '=', owner);
  return query.orderBy('workflows.key').limit(limit).execute();
}

/** The scheduler hears of a switch after the coordinator. Undefined if it has not in time. */
export async function findSwitchedWorkflow(
  db: Database,
  caller: Caller,
  id: string,
  enabled: boolean,
): Promise<FoundWorkflow | undefined> {
  for (const untilMs = Date.now() + SWITCH_WAIT_MS; Date.now() < untilMs; await sleep(SWITCH_POLL_MS)) {
    const [found] = await listWorkflows(db, caller, { id, limit: 1 });
    if (found?.row.enabled === enabled) return found;
  }
  return undefined;
}

/** The newest first. `id` picks one. */
export async function listExecutions(
  db: Database,
  caller: Caller,
  { cursor, limit, id, workflow }: Page & { id?: string; workflow?: string },
): Promise<ExecutionRow[]> {
  const owner = await ownerFor(db, caller);
  let query = db.selectFrom('executions').select('data');
  if (cursor) query = query.where('key', '<', cursor);
  if (id) query = query.where('key', '=', id);
  if (workflow) query = query.where('workflow_id', '=', workflow);
  if (owner) query = query.where('owner', '=', owner);
  return (await query.orderBy('key', 'desc').limit(limit).execute()).map(({ data }) => data);
}
