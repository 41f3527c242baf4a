import { isGuide, mayRun, nameOfCaller } from '@onedoor/contracts';
import { definitionOfAgent, findSettings } from '@onedoor/db';
import { sql } from 'kysely';
import { z } from 'zod';
import type { Api, ApiContext } from '../api-context.ts';
import { PageQuery, pageOf } from '../shapes.ts';

const CoworkerView = z.object({
  id: z.string(),
  name: z.string(),
  default: z.boolean(),
  guide: z.boolean().describe('It is the built-in guide, which answers until an agent is configured.'),
  plans: z.boolean().describe('It can run in plan mode.'),
});
export type CoworkerView = z.infer<typeof CoworkerView>;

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
}
