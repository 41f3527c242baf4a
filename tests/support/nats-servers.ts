import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { waitFor } from '@onedoor/testing/wait-for';
import { onTestFinished } from 'vitest';
import { findNats } from '../../libs/servers/src/nats-program.ts';
import { freePort } from './processes.ts';

/** A NATS server as an operator would run it: with a config of the test's, and nothing that restarts it. */
export async function natsServer(config, { env = {}, storeDir = undefined } = {}) {
  const [program, port, monitorPort] = [await findNats(() => {}), await freePort(), await freePort()];
  const dir = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
  await writeFile(join(dir, 'nats.conf'), config);
  let child;
  let exited;
  const server = {
    address: `127.0.0.1:${port}`,
    output: '',
    pid: undefined,
    startedAtMs: 0,
    monitor: async (path) => (await fetch(`http://127.0.0.1:${monitorPort}/${path}`)).json(),
    /** Its own copy of each stream, by name. */
    async streams() {
      const { account_details: accounts = [] } = await server.monitor('jsz?streams=1&config=1');
      return Object.fromEntries(accounts.flatMap(({ stream_detail: all = [] }) => all).map((one) => [one.name, one]));
    },
    async start() {
      const place = ['--addr', '127.0.0.1', '--port', String(port), '--store_dir', storeDir ?? dir];
      child = spawn(program, ['--config', 'nats.conf', ...place, '--http_port', String(monitorPort)], {
        cwd: dir,
        env,
      });
      Object.assign(server, { pid: child.pid, startedAtMs: Date.now() });
      exited = once(child, 'exit');
      const before = server.output.length;
      child.stderr.on('data', (text) => (server.output += text));
      await waitFor(() => server.output.includes('Server is ready', before) || child.exitCode !== null);
      if (child.exitCode !== null) throw new Error(server.output);
    },
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      await exited;
    },
  };
  onTestFinished(async () => {
    await server.stop('SIGKILL');
    await rm(dir, { recursive: true });
  });
  await server.start();
  return server;
}

export const JETSTREAM = 'jetstream { sync_interval: always, max_file_store: 100GB }';
