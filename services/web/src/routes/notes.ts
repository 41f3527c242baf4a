import { NoteKind, nameOfCaller } from '@onedoor/contracts';
import { sql } from 'kysely';
import { z } from 'zod';
import { managedAgent } from '../access.ts';
import type { Api, ApiContext } from '../api-context.ts';
import { ByHandle, PageQuery, pageOf } from '../shapes.ts';

const NoteView = z.object({
  id: z.string(),
  name: z.string(),
  text: z.string(),
  private: z.boolean(),
  saved_at: z.string(),
});
export type NoteView = z.infer<typeof NoteView>;

export function noteRoutes(api: Api, { db }: ApiContext): void {
  api.get(
    '/agents/:id/notes',
    {
      schema: {
        summary: "List an agent's memories or playbooks: the shared ones, and those that are private to you",
        params: ByHandle,
        querystring: PageQuery.extend({ kind: NoteKind }),
        response: { 200: pageOf(NoteView) },
      },
    },
    async ({ caller, params, query: { kind, cursor = '', limit } }) => {
      const { agentId, owner } = await managedAgent(db, caller, params.id);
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
