import { isAdmin, messageOf } from '@onedoor/contracts';
import { findSettings } from '@onedoor/db';
import { z } from 'zod';
import { requireAdmin } from '../access.ts';
import type { Api, ApiContext } from '../api-context.ts';
import { Steps } from '../connector.ts';
import { Problem } from '../problem.ts';
import { ByHandle, pageOf } from '../shapes.ts';

const PlatformView = z.object({
  id: z.string(),
  state: z.enum(['connected', 'disconnected', 'not installed', 'not set up']),
  via: z.enum(['http', 'socket', 'pull']).nullable(),
  cause: z.string().nullable().describe('Why it is disconnected. For admins.'),
  asks_workspace: z.boolean().describe("Connecting needs a workspace's id."),
});
export type PlatformView = z.infer<typeof PlatformView>;

export function platformRoutes(api: Api, context: ApiContext): void {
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
      await requireAdmin(db, caller);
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
}
