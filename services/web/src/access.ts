import { type AgentRow, type Caller, isAdmin, mayManage, maySeeRun, type RunRow } from '@onedoor/contracts';
import { type Database, findRow, findSettings } from '@onedoor/db';
import { Problem } from './problem.ts';

// What is someone else's is not found, so that an id tells nothing.

export async function visibleRun(db: Database, caller: Caller, runId: string): Promise<RunRow> {
  const run = await findRow(db, 'runs', runId);
  if (run && (maySeeRun(caller, run, undefined) || maySeeRun(caller, run, await findSettings(db)))) return run;
  throw new Problem(404, 'not_found', `You have no run "${runId}".`);
}

export async function managedAgent(db: Database, caller: Caller, id: string): Promise<AgentRow> {
  const agent = await findRow(db, 'agents', id);
  if (agent && mayManage(caller, agent, await findSettings(db))) return agent;
  throw new Problem(404, 'not_found', `You have no agent "${id}".`);
}

export async function requireAdmin(db: Database, caller: Caller): Promise<void> {
  if (isAdmin(caller, await findSettings(db))) return;
  throw new Problem(403, 'forbidden', 'This is for admins. They are listed under "admins" in the config.');
}
