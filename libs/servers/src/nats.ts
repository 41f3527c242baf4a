import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { dataDirTag } from './data-dir.ts';
import type { ServerPlan } from './launch.ts';
import { findNats } from './nats-program.ts';
import { startPrivateServer } from './private-server.ts';
import { randomPassword, recall, remember } from './remembered.ts';
import type { PrivateServer, ServerOptions } from './supervisor.ts';

/** The default follows the disk's free space, and would refuse streams whose own limits add up to more. */
const MAX_FILE_STORE_BYTES = 2 ** 50;

export function startNats(options: ServerOptions): Promise<PrivateServer> {
  return startPrivateServer('NATS', options, prepareNats);
}

async function prepareNats({ dataDir, say }: ServerOptions): Promise<ServerPlan> {
  const program = await findNats(say);
  const folder = join(dataDir, 'nats');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const configFile = join(folder, 'nats.conf');
  const password = /password: "(\w+)"/.exec(await recall(configFile))?.[1] ?? randomPassword();
  await remember(configFile, natsConfig(password));
  const tag = await dataDirTag(dataDir);
  return {
    program,
    args: (port) => ['--name', tag, '--port', String(port), '--config', configFile],
    options: { cwd: folder, argv0: 'nats-server', env: { PATH: process.env.PATH } },
    url: (port) => `nats://onedoor:${password}@127.0.0.1:${port}`,
    signature: { uid: process.getuid?.(), main: new RegExp(`^(\\S*/)?nats-server --name ${tag} `) },
    readyLine: 'Server is ready',
    advice: `Fix what it reports, or set NATS_URL to use another server. Keep ${folder}: it holds all history.`,
  };
}

function natsConfig(password: string): string {
  return `# Onedoor rewrites this file at every start.
host: 127.0.0.1
authorization { user: onedoor, password: "${password}" }
jetstream {
  store_dir: "."
  sync_interval: always
  max_file_store: ${MAX_FILE_STORE_BYTES}
}`;
}
