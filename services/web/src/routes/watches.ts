import { viewOfWatch, WatchView } from '@onedoor/config';
import { type Caller, Handle } from '@onedoor/contracts';
import { findWatch, listWatches } from '@onedoor/db';
import { type Api, type ApiContext, submitTo } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { ById, PageQuery, pageOf } from '../shapes.ts';

export function watchRoutes(api: Api, context: ApiContext): void {
  const { db } = context;
  const one = { params: ById, response: { 200: WatchView } };
  const show = async (caller: Caller, id: string): Promise<WatchView> => {
    const row = await findWatch(db, caller, id);
    if (row) return viewOfWatch(row);
    throw new Problem(404, 'not_found', `You have no watch "${id}".`);
  };

  api.get(
    '/watches',
    {
      schema: {
        summary: "List your active watches, and your agents'",
        querystring: PageQuery.extend({ agent: Handle.optional() }),
        response: { 200: pageOf(WatchView) },
      },
    },
    async ({ caller, query }) => {
      const { rows, cursor = null } = await listWatches(db, caller, { ...query, agentId: query.agent });
      return { items: rows.map(viewOfWatch), next_cursor: cursor };
    },
  );

  api.get('/watches/:id', { schema: { summary: 'Read a watch', ...one } }, ({ caller, params }) =>
    show(caller, params.id),
  );

  api.delete('/watches/:id', { schema: { summary: 'Cancel a watch', ...one } }, async ({ caller, params: { id } }) => {
    await submitTo(context, 'scheduler', { type: 'watch.cancel', by: caller, watchId: id });
    return show(caller, id);
  });
}
