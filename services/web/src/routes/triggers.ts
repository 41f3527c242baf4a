import { Listen } from '@onedoor/config';
import { type AgentRow, type Caller, isAdmin, Triggers, triggersInFile, triggersOf } from '@onedoor/contracts';
import { definitionOfAgent, findSettings, listJoinedRooms } from '@onedoor/db';
import { z } from 'zod';
import { managedAgent } from '../access.ts';
import { type Api, type ApiContext, submit } from '../api-context.ts';
import { ByHandle } from '../shapes.ts';

const TriggersView = Triggers.extend({
  differs_from_file: z.array(z.enum(['mention', 'listen'])),
  in_file: Triggers,
  joined_rooms: z
    .array(z.object({ platform: z.string(), id: z.string(), name: z.string() }))
    .describe('The rooms that the bot is in. Unless you are an admin, only those that this agent listens to.'),
});
export type TriggersView = z.infer<typeof TriggersView>;

export function triggerRoutes(api: Api, context: ApiContext): void {
  const { db } = context;
  const one = { params: ByHandle, response: { 200: TriggersView } };
  const show = async (caller: Caller, id: string): Promise<TriggersView> =>
    viewOfTriggers(context, caller, await managedAgent(db, caller, id));

  api.get('/agents/:id/triggers', { schema: { summary: "Read an agent's triggers", ...one } }, ({ caller, params }) =>
    show(caller, params.id),
  );

  const body = z.strictObject({ mention: z.boolean().nullish(), listen: z.array(Listen).max(100).nullish() });
  api.patch(
    '/agents/:id/triggers',
    { schema: { summary: "Override an agent's triggers. Null goes back to what the file says", ...one, body } },
    async ({ caller, params: { id }, body: overrides }) => {
      await submit(context, { type: 'triggers.override', caller, agentId: id, ...overrides });
      return show(caller, id);
    },
  );
}

async function viewOfTriggers({ db }: ApiContext, caller: Caller, agent: AgentRow): Promise<TriggersView> {
  const [definition, settings] = await Promise.all([definitionOfAgent(db, agent), findSettings(db)]);
  const [triggers, inFile] = [triggersOf({ agent, definition }), triggersInFile(definition)];
  const heard = [...triggers.listen, ...inFile.listen].map(({ room }) => room);
  const joined = (await Promise.all((settings?.platforms ?? []).map((name) => listJoinedRooms(db, name)))).flat();
  return {
    ...triggers,
    differs_from_file: (['mention', 'listen'] as const).filter((name) => agent.overrides?.[name] !== undefined),
    in_file: inFile,
    joined_rooms: joined
      .map(({ platform, room: id, name = id }) => ({ platform, id, name }))
      .filter(({ id, name }) => isAdmin(caller, settings) || heard.includes(id) || heard.includes(`#${name}`)),
  };
}
