import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { dataDirTag } from './data-dir.ts';
import type { ServerPlan } from './launch.ts';
import { accessTo, handOver, postgresAccount } from './postgres-account.ts';
import { createCluster, readCluster } from './postgres-cluster.ts';
import { findPostgres, type PostgresPrograms, postgresEnv } from './postgres-program.ts';
import { type Defer, startPrivateServer } from './private-server.ts';
import { ServerError } from './server-error.ts';
import type { PrivateServer, ServerOptions } from './supervisor.ts';

const SETTINGS = [
  'listen_addresses=127.0.0.1',
  'unix_socket_directories=',
  'max_connections=300',
  // A downloaded Postgres comes without LLVM.
  'jit=off',
  'log_checkpoints=off',
  // Statements and error details quote people's messages, which must not outlive an erasure in a log.
  'log_min_error_statement=panic',
  'log_error_verbosity=terse',
];

export function startPostgres(options: ServerOptions): Promise<PrivateServer> {
  return startPrivateServer('Postgres', options, preparePostgres);
}

async function preparePostgres({ dataDir, say }: ServerOptions, defer: Defer): Promise<ServerPlan> {
  const folder = join(dataDir, 'postgres');
  const account = await postgresAccount();
  const existing = await readCluster(folder);
  const programs = choose(await findPostgres(say), existing?.major, folder);
  const { password } = existing ?? (await createCluster(folder, programs, account));
  await handOver(folder, account);
  const opened = await open(folder);
  defer(() => opened.close());
  const { path, options } = accessTo(folder, opened.fd, account);
  const tag = await dataDirTag(dataDir);
  return {
    program: join(programs.binDir, 'postgres'),
    args: (port) => [
      ...[`cluster_name=${tag}`, `port=${port}`, ...SETTINGS].flatMap((setting) => ['-c', setting]),
      ...['-D', `${path}/data`],
    ],
    options: { ...options, env: postgresEnv(programs) },
    url: (port) => `postgres://onedoor:${password}@127.0.0.1:${port}/postgres`,
    signature: {
      uid: account?.uid ?? process.getuid?.(),
      // The program's path may hold spaces, but a shell that only names it is not the server.
      main: new RegExp(`^/((?! /).)*/postgres -c cluster_name=${tag} `),
      worker: new RegExp(`^postgres: ${tag}: `),
    },
    readyLine: 'database system is ready to accept connections',
    clearStaleFiles: () => rm(join(folder, 'data', 'postmaster.pid'), { force: true }),
    advice: `Fix what it reports, or delete ${folder}: its contents are rebuilt from the history in NATS.`,
  };
}

function choose(available: PostgresPrograms[], dataMajor: number | undefined, folder: string): PostgresPrograms {
  const chosen = available.find(({ major }) => dataMajor === undefined || major === dataMajor);
  if (chosen) return chosen;
  const majors = [...new Set(available.map(({ major }) => major))].join(' and ');
  throw new ServerError(
    `${folder} was written by Postgres ${dataMajor}, but this machine has ${majors}. ` +
      `Install Postgres ${dataMajor}, or delete that folder: its contents are rebuilt from the history in NATS.`,
  );
}
