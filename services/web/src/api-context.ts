import { randomUUID } from 'node:crypto';
import { type Caller, type CoordinatorCommand, hashOfApiKey, idOfApiKey } from '@onedoor/contracts';
import { type Database, findRow } from '@onedoor/db';
import type { Door, Log, RowWatcher } from '@onedoor/log';
import type {
  FastifyBaseLogger,
  FastifyInstance,
  FastifyRequest,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { Problem } from './problem.ts';

const SUBMIT_TIMEOUT_MS = 15_000;

declare module 'fastify' {
  interface FastifyRequest {
    /** Set on every route that asks who you are. */
    caller: Caller;
  }
}

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export interface ApiContext {
  log: Log;
  db: Database;
  door: Door;
  watcher: RowWatcher;
  /** Aborted when the server stops, which ends every wait. */
  closing: AbortSignal;
}

/** What stands for an id in a path or a cursor. Nothing else reaches a query. */
export const Key = z.string().regex(/^[\w.-]{1,200}$/, 'must be letters, digits, ".", "-" or "_"');
export const ById = z.object({ id: Key });
export const PageQuery = z.object({
  cursor: Key.optional(),
  limit: z.coerce.number().int().min(1).max(500).default(100),
});

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next_cursor: z.string().nullable() });

/** The key is looked up on every request, so that revoking it takes effect at once. */
export async function authenticate(db: Database, request: FastifyRequest): Promise<Caller> {
  const key = /^Bearer +(\S+)\s*$/i.exec(request.headers.authorization ?? '')?.[1];
  if (!key) {
    throw new Problem(
      401,
      'unauthenticated',
      'Send "Authorization: Bearer KEY". "onedoor keys create --user EMAIL" makes a key.',
    );
  }
  const hash = hashOfApiKey(key);
  const row = await findRow(db, 'api_keys', idOfApiKey(hash));
  if (row?.hash !== hash || row.revoked)
    throw new Problem(401, 'unauthenticated', 'This API key is unknown or revoked. Make a new one.');
  return row.holder;
}

export function requireOpenDoor({ door }: ApiContext): void {
  const closed = door.closedBecause();
  if (closed) throw new Problem(503, 'log.unavailable', `Cannot store the request: ${closed}.`);
}

/** Gives a command's result, or throws its refusal. */
export async function submit<Result>(
  { log }: ApiContext,
  body: CoordinatorCommand,
  idempotency: { key: string; fingerprint?: string } = { key: `api:${randomUUID()}` },
): Promise<Result> {
  const outcome = await log.commands.submit<Result>(
    'coordinator',
    { ...idempotency, body },
    AbortSignal.timeout(SUBMIT_TIMEOUT_MS),
  );
  if ('refused' in outcome) throw Problem.of(outcome);
  return outcome.result;
}
