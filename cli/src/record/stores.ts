import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readEnvironment } from '@onedoor/config';
import { OnedoorError } from '@onedoor/contracts';
import { type Database, openDatabase } from '@onedoor/db';
import { connectLog, type Log, rollCaller } from '@onedoor/log';
import { lockDataDir, type PrivateServer, type ServerOptions, startNats, startPostgres } from '@onedoor/servers';
import { createLogger } from '@onedoor/telemetry';
import { type ClientOptions, explainOutage } from '../client.ts';
import { remark } from '../output.ts';
import { findRunningUp, readRootKey } from '../system/running-up.ts';
import { DEFAULT_DATA_DIR } from '../system/service-names.ts';

const CONNECT_PATIENCE_MS = 3000;

interface Servers {
  natsUrl: string;
  databaseUrl: string;
}

const dataDirOf = ({ data }: ClientOptions): string => resolve(data ?? DEFAULT_DATA_DIR);

export function rootKeyOf(options: ClientOptions): string | undefined {
  return readEnvironment(process.cwd()).ONEDOOR_SECRET || readRootKey(dataDirOf(options));
}

export async function runningServices(log: Log): Promise<string[]> {
  return [...new Set((await rollCaller(log)()).map(({ service }) => service))];
}

/** Opens the record, whether or not the system runs. */
export function withRecord(
  options: ClientOptions & { mayBeNew?: boolean; rootKey?: string } & Pick<
      Parameters<typeof connectLog>[0],
      'rewriting'
    >,
  work: (stores: { log: Log; db: Database; databaseUrl: string }) => Promise<void>,
): Promise<void> {
  return withServers(options, async ({ natsUrl, databaseUrl }) => {
    const log = await connectLog({
      url: natsUrl,
      files: readEnvironment(process.cwd()),
      rewriting: options.rewriting,
      rootKey: options.rootKey,
      logger: createLogger('terminal').child({}, { level: 'error' }),
      patienceMs: CONNECT_PATIENCE_MS,
    });
    const db = openDatabase(databaseUrl);
    await work({ log, db, databaseUrl })
      .catch((error) => Promise.reject(explainOutage(error)))
      .finally(() => Promise.all([log.close(), db.destroy()]));
  });
}

/** The servers of the running `up`, or those of the environment, or else the data folder's own, started for the while. */
async function withServers(
  options: ClientOptions & { mayBeNew?: boolean },
  work: (servers: Servers) => Promise<void>,
): Promise<void> {
  const dataDir = dataDirOf(options);
  const environment = readEnvironment(process.cwd());
  const { natsUrl = environment.NATS_URL, databaseUrl = environment.DATABASE_URL } = findRunningUp(dataDir) ?? {};
  if (natsUrl && databaseUrl) return work({ natsUrl, databaseUrl });
  if (!natsUrl && !options.mayBeNew && !existsSync(join(dataDir, 'nats'))) {
    const message = `There is no log in ${dataDir}. Name the data folder with --data, or set NATS_URL and DATABASE_URL.`;
    throw new OnedoorError('cli.no_data', message);
  }

  const lock = await lockDataDir(dataDir);
  const started: Promise<PrivateServer>[] = [];
  const own = async (start: (options: ServerOptions) => Promise<PrivateServer>): Promise<string> => {
    const starting = start({ dataDir, say: remark });
    started.push(starting);
    return (await starting).url;
  };
  try {
    const urls = await Promise.all([natsUrl || own(startNats), databaseUrl || own(startPostgres)]);
    await work({ natsUrl: urls[0], databaseUrl: urls[1] });
  } finally {
    await Promise.allSettled(started.map(async (server) => (await server).stop()));
    await lock.release();
  }
}
