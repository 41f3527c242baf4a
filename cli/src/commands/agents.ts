import { Email, Handle, OnedoorError, stateOfAgent } from '@onedoor/contracts';
import { listAgents as readAgents } from '@onedoor/db';
import { type ClientOptions, OPERATOR, withClient } from '../client.ts';
import { parseFlag, printTable, remark } from '../output.ts';

const MAX_LISTED = 100_000;

interface CreateOptions extends ClientOptions {
  type: string;
  owner: string;
  name?: string;
  operators?: string;
  with?: string;
}

export function listAgents(options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const agents = await readAgents(db, OPERATOR, { limit: MAX_LISTED });
    const rows = agents.map((agent) => [
      agent.agentId,
      agent.name,
      agent.agentType ?? '',
      agent.owner,
      stateOfAgent(agent),
    ]);
    printTable(['ID', 'NAME', 'TYPE', 'OWNER', 'STATE'], rows, 'There are no agents.');
  });
}

export function putAgent(id: string, options: CreateOptions): Promise<void> {
  const birth = {
    agentId: parseFlag('The id', Handle, id),
    agentType: parseFlag('--type', Handle, options.type),
    owner: parseFlag('--owner', Email, options.owner),
    name: options.name,
    operators: options.operators?.split(',').map((email) => parseFlag('--operators', Email, email)),
    data: options.with === undefined ? undefined : parseData(options.with),
  };
  return withClient(options, async ({ submit }) => {
    const { created } = await submit<{ created: boolean }>('coordinator', {
      type: 'agent.put',
      caller: OPERATOR,
      ...birth,
    });
    remark(created ? `Created ${id}.` : `${id} is as you described it.`);
  });
}

function parseData(json: string): Record<string, unknown> {
  try {
    return JSON.parse(json);
  } catch {
    throw new OnedoorError('cli.bad_flag', `--with must be a JSON object, such as '{"customer":42}'.`);
  }
}

export function switchAgent(agentId: string, enabled: boolean, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ submit }) => {
    await submit('coordinator', { type: 'agent.switch', caller: OPERATOR, agentId, enabled });
    remark(enabled ? `${agentId} is enabled.` : `${agentId} is disabled, and its unfinished runs are being cancelled.`);
  });
}

export function retireAgent(agentId: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ submit }) => {
    await submit('coordinator', { type: 'agent.retire', caller: OPERATOR, agentId });
    remark(`${agentId} is retired. A room that Onedoor made for it is being archived.`);
  });
}
