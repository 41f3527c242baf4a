import { randomUUID } from 'node:crypto';
import type { SignIn } from '@onedoor/config';
import type { Caller, CoordinatorCommand, LinkReader, ServiceName } from '@onedoor/contracts';
import type { Database } from '@onedoor/db';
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
import type { Connector } from './connector.ts';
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

export function requireOpenDoor({ door }: ApiContext): void {
  const closed = door.closedBecause();
  if (closed) throw new Problem(503, 'log.unavailable', `Cannot store the request: ${closed}.`);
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
