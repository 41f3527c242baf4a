import { Readable } from 'node:stream';
import { type Caller, Handle, MAX_WAITING_TURNS, type RunRow } from '@onedoor/contracts';
import { listSessions, runsOfSession, visibleTo } from '@onedoor/db';
import { z } from 'zod';
import type { Api, ApiContext } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { SessionChanges } from '../sessions/changes.ts';
import { CURSOR_PATTERN, parseCursor } from '../sessions/cursor.ts';
import { Drafts } from '../sessions/drafts.ts';
import { sessionEvents } from '../sessions/stream.ts';
import { SessionView, TurnView, viewOfSession, viewOfTurn } from '../sessions/views.ts';
import { ById, PageQuery, pageOf } from '../shapes.ts';
import { authenticate } from '../sign-in/logins.ts';

/** A new stream starts this many turns back, or at the oldest that is still open. */
const RECENT_TURNS = 30;

const EventId = z.string().regex(CURSOR_PATTERN, 'must be the id of an event of this stream').optional();

export function sessionRoutes(api: Api, context: ApiContext): void {
  const { db, log, closing } = context;
  const sources = { db, changes: new SessionChanges(db), drafts: new Drafts(log) };

  const runsOf = async (caller: Caller, id: string, range: Parameters<typeof runsOfSession>[3]): Promise<RunRow[]> => {
    const runs = await runsOfSession(db, await visibleTo(db, caller), id, range);
    if (runs.length === 0 && !range.before) throw new Problem(404, 'not_found', `You have no session "${id}".`);
    return runs;
  };

  api.get(
    '/sessions',
    {
      schema: {
        summary: 'List sessions, the most recently used first. A page may be short and still have a cursor',
        querystring: PageQuery.extend({ scope: z.enum(['all', 'chats']).default('all'), agent: Handle.optional() }),
        response: { 200: pageOf(SessionView) },
      },
    },
    async ({ caller, query }) => {
      const { sessions, nextCursor } = await listSessions(db, caller, { ...query, chats: query.scope === 'chats' });
      return { items: sessions.map((session) => viewOfSession(caller, session)), next_cursor: nextCursor ?? null };
    },
  );

  api.get(
    '/sessions/:id',
    { schema: { summary: 'Read a session', params: ById, response: { 200: SessionView } } },
    async ({ caller, params: { id } }) => {
      const ends = await Promise.all([runsOf(caller, id, { after: 0, limit: 1 }), runsOf(caller, id, { limit: 1 })]);
      const [first, latest] = ends.flat() as [RunRow, RunRow];
      return viewOfSession(caller, { first, latest });
    },
  );

  api.get(
    '/sessions/:id/turns',
    {
      schema: {
        summary: "List a session's turns, the newest first",
        params: ById,
        querystring: PageQuery.extend({ cursor: z.coerce.number().pipe(z.int32().positive()).optional() }),
        response: { 200: pageOf(TurnView) },
      },
    },
    async ({ caller, params: { id }, query: { cursor, limit } }) => {
      const runs = (await runsOf(caller, id, { before: cursor, limit })).reverse();
      const items = await Promise.all(runs.map((run) => viewOfTurn(db, caller, run)));
      return { items, next_cursor: runs[limit - 1]?.turn.toString() ?? null };
    },
  );

  api.get(
    '/sessions/:id/events',
    {
      exposeHeadRoute: false,
      schema: {
        summary: 'Follow a session, as server-sent events',
        description:
          'A `turn` event holds a turn, each time that it changes. A `text` event holds `{ run_id, offset, text }`: a piece of the answer in the making, where offset 0 starts it afresh.',
        params: ById,
        headers: z.looseObject({ 'last-event-id': EventId }),
        querystring: z.object({ last_event_id: EventId.describe('For a client that cannot set the header.') }),
      },
    },
    async (request, reply) => {
      const { caller, params, headers, query } = request;
      const ended = new AbortController();
      const end = (): void => ended.abort();
      closing.addEventListener('abort', end, { signal: ended.signal });
      reply.raw.once('close', end);

      const [latest] = await runsOf(caller, params.id, { limit: 1 });
      const start = `${await settledBefore(context, params.id, (latest?.turn ?? 0) - RECENT_TURNS)}_0_0`;
      const events = sessionEvents(sources, {
        sessionId: params.id,
        cursor: parseCursor(headers['last-event-id'] ?? query.last_event_id ?? start),
        authenticate: () => authenticate(context, request),
        signal: ended.signal,
      });
      reply.headers({ 'content-type': 'text/event-stream', 'x-accel-buffering': 'no', connection: 'close' });
      return Readable.from(events, { objectMode: false });
    },
  );
}

async function settledBefore({ db }: ApiContext, sessionId: string, turn: number): Promise<number> {
  if (turn <= 0) return 0;
  const open = await db
    .selectFrom('runs')
    .select('turn')
    .where('session_id', '=', sessionId)
    .where('turn', '>', turn - MAX_WAITING_TURNS)
    .where('status', 'in', ['queued', 'running', 'input-required'])
    .orderBy('turn')
    .limit(1)
    .executeTakeFirst();
  return Math.min(turn, (open?.turn ?? Infinity) - 1);
}
