import { existsSync } from 'node:fs';
import { mkdir, open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from './command.ts';
import { type Account, accessTo, handOver } from './postgres-account.ts';
import { type PostgresPrograms, postgresEnv } from './postgres-program.ts';
import { randomPassword, recall } from './remembered.ts';
import { explain, ServerError } from './server-error.ts';
import { buildFolder } from './staging.ts';

export interface Cluster {
  major: number;
  password: string;
}

export async function readCluster(folder: string): Promise<Cluster | undefined> {
  if (!existsSync(folder)) return undefined;
  const major = Number(await recall(join(folder, 'data', 'PG_VERSION')));
  const password = await recall(join(folder, 'password'));
  if (major && password) return { major, password };
  throw new ServerError(`${folder} is incomplete. Delete it: its contents are rebuilt from the history in NATS.`);
}

export async function createCluster(
  folder: string,
  programs: PostgresPrograms,
  account: Account | undefined,
): Promise<Cluster> {
  const password = randomPassword();
  await buildFolder(folder, async (staging) => {
    await writeFile(join(staging, 'password'), password, { mode: 0o600, flush: true });
    await mkdir(join(staging, 'data'));
    await handOver(staging, account);
    const opened = await open(staging);
    try {
      const { path, options } = accessTo(staging, opened.fd, account);
      const access = ['--username=onedoor', `--pwfile=${path}/password`, '--auth=scram-sha-256'];
      await run(
        join(programs.binDir, 'initdb'),
        [`--pgdata=${path}/data`, '--encoding=UTF8', '--locale=C', ...access],
        {
          ...options,
          env: postgresEnv(programs),
        },
      );
    } catch (error) {
      throw explain(
        error,
        `Cannot create ${folder}`,
        'Fix what it reports, or set DATABASE_URL to use another server.',
      );
    } finally {
      await opened.close();
    }
  });
  return { major: programs.major, password };
}
