import { once } from 'node:events';
import { cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { dataDirTag } from './data-dir.ts';
import { startNats, startPostgres } from './index.ts';
import { listProcesses } from './process-list.ts';
import { restartDelayMs } from './supervisor.ts';
import { isRunning, killNine, query, started, startParent, tempDir } from './testing/fixtures.ts';

const SOON = { timeout: 10_000, interval: 20 };

async function pingNats(url) {
  const { host, username, password } = new URL(url);
  await (await connect({ servers: host, user: username, pass: password })).close();
}

async function occupy(url) {
  const squatter = createServer().listen(Number(new URL(url).port), '127.0.0.1');
  onTestFinished(() => void squatter.close());
  await once(squatter, 'listening');
  return squatter;
}

test('restarts back off, up to a bound', () => {
  expect([0, 1, 2, 5000].map(restartDelayMs)).toEqual([25, 50, 100, 5000]);
});

describe.each([
  { name: 'NATS', start: startNats, ping: pingNats },
  { name: 'Postgres', start: startPostgres, ping: (url) => query(url, 'select 1') },
])('$name', ({ name, start, ping }) => {
  let dataDir: string;
  let firstUrl: string;
  beforeAll(async () => {
    dataDir = await mkdtemp(join(tmpdir(), 'onedoor-servers-'));
    const server = await start({ dataDir, say: console.log });
    firstUrl = server.url;
    await server.stop();
    return () => rm(dataDir, { recursive: true });
  });

  const answers = (url) =>
    ping(url).then(
      () => true,
      () => false,
    );
  const processes = async () => {
    const tag = new RegExp(`${await dataDirTag(dataDir)}\\b`);
    return (await listProcesses()).filter(({ title }) => tag.test(title));
  };

  test('keeps its url, needs a password that the process list does not show, and leaves no process', async () => {
    const server = await started(start, dataDir);
    const { password } = new URL(server.url);
    expect(server.url).toBe(firstUrl);
    expect(await answers(server.url)).toBe(true);
    await expect(ping(server.url.replace(password, 'wrong'))).rejects.toThrow(/auth/i);
    expect((await processes()).map(({ pid }) => pid)).toContain(server.pid);
    expect(JSON.stringify(await processes())).not.toContain(password);
    await server.stop();
    expect(await processes()).toEqual([]);
    expect(server.pid).toBeUndefined();
  });

  test('moves when its port is taken, and remembers the new one', async () => {
    const before = await started(start, dataDir);
    await before.stop();
    const squatter = await occupy(before.url);
    const moved = await started(start, dataDir);
    expect(moved.url).not.toBe(before.url);
    expect(await answers(moved.url)).toBe(true);
    await moved.stop();
    squatter.close();
    expect((await started(start, dataDir)).url).toBe(moved.url);
  });

  test('comes back on the same url after each SIGKILL, until stopped', async () => {
    const said = [];
    const server = await started(start, dataDir, said);
    for (let round = 0; round < 2; round++) {
      const { pid } = server;
      process.kill(pid, 'SIGKILL');
      await expect.poll(async () => server.pid !== pid && (await answers(server.url)), SOON).toBe(true);
    }
    expect(said[0]).toBe(`${name} ended (SIGKILL). Restarting it.`);
    process.kill(server.pid, 'SIGKILL');
    await server.stop();
    expect(await processes()).toEqual([]);
  });

  test('a second start is refused, and a copy of the folder leaves the original running', async () => {
    const copy = await tempDir();
    const server = await started(start, dataDir);
    const { pid } = server;
    await expect(start({ dataDir, say: console.log })).rejects.toThrow('already using');
    await cp(dataDir, copy, { recursive: true });
    expect(await answers((await started(start, copy)).url)).toBe(true);
    expect(server.pid).toBe(pid);
    expect(await answers(server.url)).toBe(true);
  });

  test('is passed by Ctrl-C, and is replaced once orphaned and frozen', async () => {
    const { parent, servers } = await startParent(dataDir, name);
    const [orphan] = servers;
    process.kill(-parent.pid, 'SIGINT');
    await once(parent, 'message');
    await killNine(parent);
    expect(await answers(orphan.url)).toBe(true);
    process.kill(orphan.pid, 'SIGSTOP');
    const server = await started(start, dataDir);
    expect(await isRunning(orphan.pid)).toBe(false);
    expect(server.url).toBe(orphan.url);
    expect(await answers(server.url)).toBe(true);
  });
});

test('a server ends when its parent exits without stopping it', async () => {
  const dataDir = await tempDir();
  const { parent, servers } = await startParent(dataDir, 'NATS');
  parent.send('exit');
  await expect.poll(() => isRunning(servers[0].pid), SOON).toBe(false);
  expect(await readFile(join(dataDir, 'nats.log'), 'utf8')).toMatch(/Server Exiting\W*$/);
});

test('a failed restart is reported, and tried again', async () => {
  const dataDir = await tempDir();
  const said = [];
  const server = await started(startNats, dataDir, said);
  const config = join(dataDir, 'nats', 'nats.conf');
  await cp(config, `${config}.kept`);
  await rm(config);
  process.kill(server.pid, 'SIGKILL');
  await expect.poll(() => said.at(-1), SOON).toMatch(/no such file.*Still trying/s);
  await cp(`${config}.kept`, config);
  await expect.poll(() => pingNats(server.url), SOON).toBeUndefined();
});
