import { randomUUID } from 'node:crypto';
import type { SignIn } from '@onedoor/config';
import {
  type Caller,
  type CoordinatorCommand,
  hashOfApiKey,
  idOfApiKey,
  isAdmin,
  type LinkReader,
  type ServiceName,
} from '@onedoor/contracts';
import { type Database, findRow, findSettings } from '@onedoor/db';
import type { Bodies, Door, Log, RowWatcher } from '@onedoor/log';
import type { Logger } from '@onedoor/telemetry';
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { Problem } from './problem.ts';
import type { Connector } from './routes/deploy.ts';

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

export interface WebOptions {
  log: Log;
  db: Database;
  door: Door;
  logger: Logger;
  /** Where people reach the console. */
  url(): string;
  signIn(): SignIn | undefined;
  webhookSecret(workflowId: string): string | undefined;
  linkReaders: LinkReader[];
  connectors: Record<string, Connector>;
  /** Every service that should be running somewhere. */
  services: readonly string[];
  consoleFolder: string;
}

export interface ApiContext extends WebOptions {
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

export async function callerOfKey(db: Database, key: string): Promise<Caller> {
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

export async function requireAdmin({ db }: ApiContext, caller: Caller): Promise<void> {
  if (isAdmin(caller, await findSettings(db))) return;
  throw new Problem(403, 'forbidden', 'This is for admins. They are listed under "admins" in the config.');
}

type Idempotency = { key: string; fingerprint?: string };

/** Gives a command's result, or throws its refusal. */
export async function submitTo<To extends ServiceName, Result = unknown>(
  { log }: ApiContext,
  to: To,
  body: Bodies[To],
  idempotency: Idempotency = { key: `api:${randomUUID()}` },
): Promise<Result> {
  const patience = AbortSignal.timeout(SUBMIT_TIMEOUT_MS);
  const outcome = await log.commands.submit<Result, To>(to, { ...idempotency, body }, patience);
  if ('refused' in outcome) throw Problem.of(outcome);
  return outcome.result;
}

export function submit<Result>(
  context: ApiContext,
  body: CoordinatorCommand,
  idempotency?: Idempotency,
): Promise<Result> {
  return submitTo(context, 'coordinator', body, idempotency);
}
