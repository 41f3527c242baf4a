import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { readEnvironment } from '@onedoor/config';
import { type Caller, OnedoorError, type ServiceName } from '@onedoor/contracts';
import { type Database, isOutage, openDatabase } from '@onedoor/db';
import { type Bodies, connectLog, type Log } from '@onedoor/log';
import { createLogger } from '@onedoor/telemetry';
import { findRunningUp, type RunningUp, readRootKey } from './system/running-up.ts';
import { DEFAULT_DATA_DIR } from './system/service-names.ts';

const CONNECT_PATIENCE_MS = 3000;
const SUBMIT_TIMEOUT_MS = 30_000;

/** Whoever can run the CLI on the data is an admin. */
export const OPERATOR: Caller = { kind: 'operator' };

export interface ClientOptions {
  data?: string;
}

export interface Client {
  log: Log;
  db: Database;
  up: RunningUp | undefined;
  /** Gives a command's result, or throws its refusal. */
  submit<Result = unknown, To extends ServiceName = 'coordinator'>(to: To, body: Bodies[To]): Promise<Result>;
}

/** Connects to the `up` that runs on the data folder, or else to the servers that the environment names. */
export async function withClient(options: ClientOptions, work: (client: Client) => Promise<void>): Promise<void> {
  const dataDir = resolve(options.data ?? DEFAULT_DATA_DIR);
  const up = findRunningUp(dataDir);
  const environment = readEnvironment(process.cwd());
  const { natsUrl = environment.NATS_URL, databaseUrl = environment.DATABASE_URL } = up ?? {};
  if (!natsUrl || !databaseUrl) {
    throw new OnedoorError(
      'cli.not_running',
      `Onedoor is not running on ${dataDir}. Start it with "onedoor up", name its folder with --data, or set NATS_URL and DATABASE_URL.`,
    );
  }
  const rootKey = environment.ONEDOOR_SECRET || readRootKey(dataDir);
  const logger = createLogger('terminal').child({}, { level: 'error' });
  const log = await connectLog({ url: natsUrl, files: environment, rootKey, logger, patienceMs: CONNECT_PATIENCE_MS });
  const db = openDatabase(databaseUrl);
  try {
    await work({ log, db, up, submit: (to, body) => submit(log, to, body) });
  } catch (error) {
    throw explainOutage(error);
  } finally {
    await Promise.all([log.close(), db.destroy()]);
  }
}

export function explainOutage(error: unknown): unknown {
  if (!(error instanceof Error) || error instanceof OnedoorError || !isOutage(error)) return error;
  return new OnedoorError(
    'db.unavailable',
    `Cannot read from Postgres (${error.message}). Check that it runs, and try again.`,
  );
}

export async function submit<Result, To extends ServiceName>(log: Log, to: To, body: Bodies[To]): Promise<Result> {
  const outcome = await log.commands.submit<Result, To>(
    to,
    { key: `cli:${randomUUID()}`, body },
    AbortSignal.timeout(SUBMIT_TIMEOUT_MS),
  );
  if ('refused' in outcome) throw new OnedoorError(outcome.refused, outcome.message);
  return outcome.result;
}
