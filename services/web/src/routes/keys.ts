import { type Caller, Email, hashOfApiKey, type KeyRow, nameOfCaller, newApiKey } from '@onedoor/contracts';
import { findRow } from '@onedoor/db';
import { sql } from 'kysely';
import { z } from 'zod';
import { type Api, type ApiContext, requireOpenDoor, submit } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { ById, PageQuery, pageOf } from '../shapes.ts';

const KeyView = z.object({ id: z.string(), holder: z.string(), created_at: z.string() });
export type KeyView = z.infer<typeof KeyView>;

const isTheirs = (caller: Caller, { holder }: KeyRow): boolean =>
  caller.kind === 'operator' || (caller.kind === 'person' && nameOfCaller(holder) === caller.email);

export function keyRoutes(api: Api, context: ApiContext): void {
  const { db } = context;

  api.get(
    '/keys',
    { schema: { summary: 'List your API keys', querystring: PageQuery, response: { 200: pageOf(KeyView) } } },
    async ({ caller, query: { cursor = '', limit } }) => {
      const rows = await db
        .selectFrom('api_keys')
        .select('data')
        .where('key', '>', cursor)
        .where(sql<boolean>`data->>'revoked' is null`)
        .$if(caller.kind !== 'operator', (query) =>
          query.where(sql<boolean>`data->'holder'->>'email' = ${nameOfCaller(caller)}`),
        )
        .orderBy('key')
        .limit(limit)
        .execute();
      const items = rows.map(({ data: { keyId, holder, createdAtMs } }) => ({
        id: keyId,
        holder: nameOfCaller(holder),
        created_at: new Date(createdAtMs).toISOString(),
      }));
      return { items, next_cursor: items[limit - 1]?.id ?? null };
    },
  );

  api.post(
    '/keys',
    {
      schema: {
        summary: 'Make a personal API key. It is shown once',
        body: z.strictObject({ user: Email.optional().describe("With the operator's login: whose it is.") }),
        response: { 201: z.object({ id: z.string(), key: z.string() }) },
      },
    },
    async ({ caller, headers, body: { user } }, reply) => {
      // Or a key that leaked could outlive its revocation through another.
      if (caller.kind === 'app' || /^Bearer /i.test(headers.authorization ?? ''))
        throw new Problem(403, 'forbidden', 'A key cannot make keys. Sign in to the console.');
      const email = caller.kind === 'person' ? caller.email : user;
      if (!email) throw new Problem(400, 'invalid', 'Say whose key it is, as "user".');
      if (user && user !== email) throw new Problem(403, 'forbidden', 'You may make keys only for yourself.');
      requireOpenDoor(context);
      const key = newApiKey();
      const command = { type: 'key.create', hash: hashOfApiKey(key), holder: { kind: 'person', email } } as const;
      return reply.code(201).send({ id: (await submit<{ keyId: string }>(context, command)).keyId, key });
    },
  );

  api.delete('/keys/:id', { schema: { summary: 'Revoke a key', params: ById } }, async ({ caller, params }, reply) => {
    const key = await findRow(db, 'api_keys', params.id);
    if (!key || !isTheirs(caller, key)) throw new Problem(404, 'not_found', `You have no key "${params.id}".`);
    await submit(context, { type: 'key.revoke', keyId: key.keyId });
    return reply.code(204).send();
  });
}
