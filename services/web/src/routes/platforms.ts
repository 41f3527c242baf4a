import { Listen } from '@onedoor/config';
import {
  type AgentRow,
  type Caller,
  Handle,
  isAdmin,
  messageOf,
  Triggers,
  triggersInFile,
  triggersOf,
} from '@onedoor/contracts';
import { definitionOfAgent, findSettings, listJoinedRooms } from '@onedoor/db';
import { z } from 'zod';
import { type Api, type ApiContext, pageOf, requireAdmin, submit } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { managedAgent } from './coworkers.ts';

const ByHandle = z.object({ id: Handle });

const Steps = z.object({
  url: z.string().describe('The page of the platform on which to go on.'),
  variables: z.record(z.string(), z.string()).optional().describe('What to put in .env afterwards, and where it is.'),
  config: z.string().optional().describe('What to add to the config afterwards.'),
});
export type Steps = z.infer<typeof Steps>;

export interface Connector {
  isInstalled(): boolean;
  asksWorkspace(): boolean;
  /** Throws, with the fix, when the config does not allow it. */
  connect(workspace: string | undefined): Steps;
}

const PlatformView = z.object({
  id: z.string(),
  state: z.enum(['connected', 'disconnected', 'not installed', 'not set up']),
  via: z.enum(['http', 'socket', 'pull']).nullable(),
  cause: z.string().nullable().describe('Why it is disconnected. For admins.'),
  asks_workspace: z.boolean().describe("Connecting needs a workspace's id."),
});
export type PlatformView = z.infer<typeof PlatformView>;

const TriggersView = Triggers.extend({
  differs_from_file: z.array(z.enum(['mention', 'listen'])),
  in_file: Triggers,
  joined_rooms: z
    .array(z.object({ platform: z.string(), id: z.string(), name: z.string() }))
    .describe('The rooms that the bot is in. Unless you are an admin, only those that this agent listens to.'),
});
export type TriggersView = z.infer<typeof TriggersView>;

export function deployRoutes(api: Api, context: ApiContext): void {
  const { db, log, connectors } = context;

  api.get(
    '/platforms',
    { schema: { summary: 'List the chat platforms, and their connections', response: { 200: pageOf(PlatformView) } } },
    async ({ caller }) => {
      const settings = await findSettings(db);
      const views = Object.entries(connectors).map(async ([id, connector]): Promise<PlatformView> => {
        const isSetUp = settings?.platforms.includes(id);
        const { up, via = null, cause = null } = (isSetUp && (await log.connections.get(id))) || {};
        const live = up ? 'connected' : 'disconnected';
        const state = isSetUp ? (connector.isInstalled() ? live : 'not installed') : 'not set up';
        return {
          id,
          state,
          via,
          cause: isAdmin(caller, settings) ? cause : null,
          asks_workspace: connector.asksWorkspace(),
        };
      });
      return { items: await Promise.all(views), next_cursor: null };
    },
  );

  const Workspace = z
    .string()
    .trim()
    .toUpperCase()
    .regex(/^[A-Z0-9]{2,40}$/, 'must be an id such as T0123456789');
  api.post(
    '/platforms/:id/connect',
    {
      schema: {
        summary: 'Get the link that connects a platform. For admins',
        params: ByHandle,
        body: z.strictObject({ workspace: Workspace.optional() }),
        response: { 200: Steps },
      },
    },
    async ({ caller, params: { id }, body: { workspace } }) => {
      await requireAdmin(context, caller);
      const connector = Object.hasOwn(connectors, id) ? connectors[id] : undefined;
      if (!connector) throw new Problem(404, 'not_found', `There is no platform "${id}".`);
      if (connector.asksWorkspace() && !workspace) throw new Problem(400, 'invalid', 'Give the id of the "workspace".');
      try {
        return connector.connect(workspace);
      } catch (error) {
        throw new Problem(409, 'conflict', messageOf(error));
      }
    },
  );

  const one = { params: ByHandle, response: { 200: TriggersView } };
  const show = async (caller: Caller, id: string): Promise<TriggersView> =>
    viewOfTriggers(context, caller, await managedAgent(context, caller, id));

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
