import { AuditEntry, Explanation, explain, searchAudit } from '@onedoor/audit';
import { z } from 'zod';
import { requireAdmin } from '../access.ts';
import type { Api, ApiContext } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { PageQuery, pageOf } from '../shapes.ts';

const Word = z
  .string()
  .trim()
  .max(400)
  .regex(/^\P{Cc}*$/u, 'must be plain text');
const Time = z.iso.datetime({ offset: true, error: 'must be a time such as 2027-01-02T09:00:00Z' });

const AuditQuery = PageQuery.extend({
  cursor: z
    .string()
    .regex(/^\d{1,15}-\d{1,9}$/, 'must be the next_cursor of a page')
    .optional(),
  agent: Word.toLowerCase().optional(),
  person: Word.optional(),
  session: Word.optional(),
  type: Word.toLowerCase().optional().describe('A type, or its start.'),
  from: Time.optional(),
  to: Time.optional(),
});

export function auditRoutes(api: Api, context: ApiContext): void {
  const { db } = context;

  api.get(
    '/audit',
    {
      schema: {
        summary: 'Search the events, the newest first. A page may be short and still have a cursor. For admins',
        querystring: AuditQuery,
        response: { 200: pageOf(AuditEntry) },
      },
    },
    async ({ caller, query: { cursor, limit, from, to, ...filter } }) => {
      await requireAdmin(db, caller);
      const [fromMs, toMs] = [from, to].map((time) => (time ? Date.parse(time) : undefined));
      const { entries, nextCursor = null } = await searchAudit(context, { ...filter, fromMs, toMs }, { cursor, limit });
      return { items: entries, next_cursor: nextCursor };
    },
  );

  api.get(
    '/why',
    {
      schema: {
        summary: 'What became of a message',
        querystring: z.object({ link: z.string().max(2000).describe("A chat message's link, or a run's id.") }),
        response: { 200: Explanation },
      },
    },
    async ({ caller, query }) => {
      const found = await explain(db, context.linkReaders, caller, query.link);
      if ('refused' in found) throw Problem.of(found);
      return found;
    },
  );
}
