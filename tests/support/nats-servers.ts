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
    isHealthy: async () => (await fetch(`http://127.0.0.1:${monitorPort}/healthz`)).ok,
    async start() {
      const place = ['--addr', '127.0.0.1', '--port', String(port), '--store_dir', storeDir ?? dir];
      child = spawn(program, ['--config', 'nats.conf', ...place, '--http_port', String(monitorPort)], {
        cwd: dir,
        env,
      });
      exited = once(child, 'exit');
      server.output = '';
      child.stderr.on('data', (text) => (server.output += text));
      await waitFor(() => server.output.includes('Server is ready') || child.exitCode !== null);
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

/** Three servers, by name. */
export async function natsCluster() {
  const routes = [await freePort(), await freePort(), await freePort()].map((port) => `127.0.0.1:${port}`);
  const start = async (route, index) => [
    `nats-${index}`,
    await natsServer(`server_name: nats-${index}
      ${JETSTREAM}
      cluster { name: test, listen: "${route}", routes: [${routes.map((other) => `"nats://${other}"`)}] }`),
  ];
  const servers = Object.fromEntries(await Promise.all(routes.map(start)));
  return {
    servers,
    url: Object.values(servers)
      .map(({ address }) => `nats://${address}`)
      .join(),
  };
}
