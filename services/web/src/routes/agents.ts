import { type AgentRow, type Caller, Email, Handle, reportOnRoom, spentOn, stateOfAgent } from '@onedoor/contracts';
import { type Database, findRow, listAgents, roomsOf } from '@onedoor/db';
import { z } from 'zod';
import { managedAgent } from '../access.ts';
import { type Api, type ApiContext, requireOpenDoor, submit } from '../api-context.ts';
import { ByHandle, PageQuery, pageOf } from '../shapes.ts';
import { UsageView, viewOfUsage } from '../views.ts';

const MAX_DATA_LENGTH = 16_000;

const Birth = z.strictObject({
  type: Handle,
  owner: Email,
  name: z.string().trim().min(1).max(200).optional(),
  operators: z.array(Email).max(100).optional(),
  data: z
    .record(z.string(), z.unknown())
    .refine(
      (data) => JSON.stringify(data).length <= MAX_DATA_LENGTH,
      `must be under ${MAX_DATA_LENGTH} characters of JSON`,
    )
    .optional()
    .describe("The application's own. It reaches the agent's tools and prompt."),
});

const RoomRequest = z
  .strictObject({ existing: z.string().trim().min(1).max(100).optional().describe('An id, or "#name". For admins.') })
  .nullish();

const AgentView = z.object({
  id: z.string(),
  name: z.string(),
  owner: z.string(),
  type: z.string().nullable(),
  operators: z.array(z.string()),
  data: z.record(z.string(), z.unknown()),
  enabled: z.boolean(),
  state: z.enum(['enabled', 'disabled', 'removed', 'retired']),
  rooms: z.array(
    z.object({
      platform: z.string(),
      id: z.string().nullable(),
      name: z.string().nullable(),
      state: z.string().describe('pending, ready, blocked, archived, deleted or left'),
      problem: z.string().nullable().describe('What is wrong, and the fix.'),
    }),
  ),
  usage_today: UsageView,
});
export type AgentView = z.infer<typeof AgentView>;

async function viewOfAgent(db: Database, agent: AgentRow): Promise<AgentView> {
  const { agentId: id, name, owner, agentType: type = null, operators = [], data = {} } = agent;
  const usage = viewOfUsage(spentOn(await findRow(db, 'loads', id), Date.now()));
  const rooms = (await roomsOf(db, [id])).map((row) => {
    const { state, problem = null } = reportOnRoom(row);
    return { platform: row.platform, id: row.room ?? null, name: row.name ?? null, state, problem };
  });
  const state = stateOfAgent(agent);
  return { id, name, owner, type, operators, data, enabled: state === 'enabled', state, rooms, usage_today: usage };
}

export function agentRoutes(api: Api, context: ApiContext): void {
  const { db } = context;
  const one = { params: ByHandle, response: { 200: AgentView } };
  const show = async (caller: Caller, id: string): Promise<AgentView> =>
    viewOfAgent(db, await managedAgent(db, caller, id));

  api.get(
    '/agents',
    { schema: { summary: 'List your agents', querystring: PageQuery, response: { 200: pageOf(AgentView) } } },
    async ({ caller, query }) => {
      const rows = await listAgents(db, caller, query);
      return {
        items: await Promise.all(rows.map((row) => viewOfAgent(db, row))),
        next_cursor: rows[query.limit - 1]?.agentId ?? null,
      };
    },
  );

  api.get('/agents/:id', { schema: { summary: 'Read an agent', ...one } }, ({ caller, params }) =>
    show(caller, params.id),
  );

  api.put(
    '/agents/:id',
    {
      schema: {
        summary: 'Create an agent from a type, or change it',
        params: ByHandle,
        body: Birth,
        response: { 200: AgentView, 201: AgentView },
      },
    },
    async ({ caller, params: { id }, body: { type, ...birth } }, reply) => {
      requireOpenDoor(context);
      const { created } = await submit<{ created: boolean }>(context, {
        type: 'agent.put',
        caller,
        agentId: id,
        agentType: type,
        ...birth,
      });
      reply.code(created ? 201 : 200);
      return show(caller, id);
    },
  );

  api.delete(
    '/agents/:id',
    { schema: { summary: 'Retire an agent, and archive its room', ...one } },
    async ({ caller, params: { id } }) => {
      await submit(context, { type: 'agent.retire', caller, agentId: id });
      return show(caller, id);
    },
  );

  api.post(
    '/agents/:id/room',
    {
      schema: {
        summary: "Ask for an agent's room, or bind one that exists",
        params: ByHandle,
        body: RoomRequest,
        response: { 202: AgentView },
      },
    },
    async ({ caller, params: { id }, body }, reply) => {
      await submit(context, { type: 'room.request', caller, agentId: id, existing: body?.existing });
      reply.code(202);
      return show(caller, id);
    },
  );

  api.patch(
    '/agents/:id',
    { schema: { summary: 'Switch an agent on or off', ...one, body: z.strictObject({ enabled: z.boolean() }) } },
    async ({ caller, params: { id }, body: { enabled } }) => {
      await submit(context, { type: 'agent.switch', caller, agentId: id, enabled });
      return show(caller, id);
    },
  );
}
