import {
  type AgentRow,
  type Caller,
  Handle,
  isGuide,
  mayManage,
  mayRun,
  NoteKind,
  nameOfCaller,
} from '@onedoor/contracts';
import { definitionOfAgent, findRow, findSettings } from '@onedoor/db';
import { sql } from 'kysely';
import { z } from 'zod';
import { type Api, type ApiContext, PageQuery, pageOf } from '../api-context.ts';
import { Problem } from '../problem.ts';

const CoworkerView = z.object({
  id: z.string(),
  name: z.string(),
  default: z.boolean(),
  guide: z.boolean().describe('It is the built-in guide, which answers until an agent is configured.'),
  plans: z.boolean().describe('It can run in plan mode.'),
});
export type CoworkerView = z.infer<typeof CoworkerView>;

const NoteView = z.object({
  id: z.string(),
  name: z.string(),
  text: z.string(),
  private: z.boolean(),
  saved_at: z.string(),
});
export type NoteView = z.infer<typeof NoteView>;

/** Someone else's agent is not found, so that an id tells nothing. */
export async function managedAgent({ db }: ApiContext, caller: Caller, id: string): Promise<AgentRow> {
  const agent = await findRow(db, 'agents', id);
  if (agent && mayManage(caller, agent, await findSettings(db))) return agent;
  throw new Problem(404, 'not_found', `You have no agent "${id}".`);
}

export function coworkerRoutes(api: Api, context: ApiContext): void {
  const { db } = context;

  api.get(
    '/coworkers',
    {
      schema: {
        summary: "List the agents that you may talk to: the config's, and your own of each type",
        querystring: PageQuery,
        response: { 200: pageOf(CoworkerView) },
      },
    },
    async ({ caller, query: { cursor = '', limit } }) => {
      const { agentIds = [], defaultAgent } = (await findSettings(db)) ?? {};
      const name = nameOfCaller(caller);
      const theirs = sql<boolean>`(key = any(${agentIds}) or owner = ${name} or data->>'createdBy' = ${name}
        or (data->'operators')::jsonb ? ${name} or ${caller.kind === 'operator'})`;
      const select = db.selectFrom('agents').select('data').where(theirs).where('key', '>', cursor);
      const agents = (await select.orderBy('key').limit(limit).execute()).map(({ data }) => data);
      const views = agents.map(async (agent): Promise<CoworkerView[]> => {
        const definition = agent.removed || agent.retired ? undefined : await definitionOfAgent(db, agent);
        if (!definition || !mayRun(caller, { agent, definition })) return [];
        const { agentId: id } = agent;
        const { driver } = definition;
        const plans = !(driver.a2a ?? driver.agui) && !isGuide(driver);
        return [{ id, name: agent.name, default: id === defaultAgent, guide: isGuide(driver), plans }];
      });
      return { items: (await Promise.all(views)).flat(), next_cursor: agents[limit - 1]?.agentId ?? null };
    },
  );

  api.get(
    '/agents/:id/notes',
    {
      schema: {
        summary: "List an agent's memories or playbooks: the shared ones, and those that are private to you",
        params: z.object({ id: Handle }),
        querystring: PageQuery.extend({ kind: NoteKind }),
        response: { 200: pageOf(NoteView) },
      },
    },
    async ({ caller, params, query: { kind, cursor = '', limit } }) => {
      const { agentId, owner } = await managedAgent(context, caller, params.id);
      const rows = await db
        .selectFrom('notes')
        .select('data')
        .where('agent_id', '=', agentId)
        .where('kind', '=', kind)
        .where(
          sql<boolean>`(private_to is null or private_to = ${caller.kind === 'operator' ? owner : nameOfCaller(caller)})`,
        )
        .where('key', '>', cursor)
        .orderBy('key')
        .limit(limit)
        .execute();
      const items = rows.map(({ data: { noteId: id, name = '', text = '', privateTo, savedAtMs } }) => ({
        ...{ id, name, text },
        private: privateTo !== undefined,
        saved_at: new Date(savedAtMs).toISOString(),
      }));
      return { items, next_cursor: items[limit - 1]?.id ?? null };
    },
  );
}
