import { spawn } from 'node:child_process';
import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startPostgres } from './index.ts';
import { postgresAccount } from './postgres-account.ts';
import { isRunning, killNine, query, started, startParent } from './testing/fixtures.ts';

let closedDir: string;
let dataDir: string;
const dataFile = (name) => join(dataDir, 'postgres', 'data', name);

beforeAll(async () => {
  closedDir = await mkdtemp(join(tmpdir(), 'onedoor servers-'));
  dataDir = join(closedDir, 'data');
  await mkdir(join(dataDir, 'postgres.partial-interrupted'), { recursive: true });
  const server = await startPostgres({ dataDir, say: console.log });
  await query(server.url, 'create table kept as select 1 as n').finally(server.stop);
  return () => rm(closedDir, { recursive: true });
});

async function replaceDataFile(name, text) {
  const original = await readFile(dataFile(name));
  onTestFinished(() => writeFile(dataFile(name), original));
  await writeFile(dataFile(name), text);
}

test('gives a superuser a UTF8 database on loopback, under folders that stay closed', async () => {
  const { url } = await started(startPostgres, dataDir);
  const sql = `select current_setting('is_superuser') super, current_setting('listen_addresses') host, datcollate,
    pg_encoding_to_char(encoding) encoding from pg_database where datname = current_database()`;
  expect(await query(url, sql)).toEqual([{ super: 'on', host: '127.0.0.1', datcollate: 'C', encoding: 'UTF8' }]);
  for (const dir of [closedDir, dataDir]) expect((await stat(dir)).mode & 0o777).toBe(0o700);
  expect(await readdir(dataDir)).not.toContain('postgres.partial-interrupted');
});

test('starts past an empty postmaster.pid', async () => {
  await writeFile(dataFile('postmaster.pid'), '');
  expect(await query((await started(startPostgres, dataDir)).url, 'table kept')).toEqual([{ n: 1 }]);
});

test('spares the process that has been given the recorded pid', async () => {
  const bystander = spawn('sleep', ['600'], { cwd: '/', ...(await postgresAccount()) });
  onTestFinished(() => killNine(bystander));
  await writeFile(dataFile('postmaster.pid'), `${bystander.pid}\n${dataFile('')}\n`);
  expect(await query((await started(startPostgres, dataDir)).url, 'table kept')).toEqual([{ n: 1 }]);
  expect(await isRunning(bystander.pid)).toBe(true);
});

test('ends a busy backend that outlived its server and the parent', async () => {
  const { parent, servers } = await startParent(dataDir, 'Postgres');
  const [{ url, pid }] = servers;
  const busy = query(url, `set statement_timeout = '60s'; do $$ begin loop end loop; end $$`).catch((error) => error);
  const backends = () => query(url, `select pid from pg_stat_activity where query like 'set %'`);
  await expect.poll(backends, { timeout: 10_000 }).toHaveLength(1);
  const [backend] = await backends();
  await killNine(parent);
  process.kill(pid, 'SIGKILL');
  expect(await query((await started(startPostgres, dataDir)).url, 'table kept')).toEqual([{ n: 1 }]);
  expect(await isRunning(backend.pid)).toBe(false);
  expect(await busy).toBeInstanceOf(Error);
});

test('data of another major version is refused, with the way out', async () => {
  await replaceDataFile('PG_VERSION', '99\n');
  await expect(started(startPostgres, dataDir)).rejects.toThrow(/written by Postgres 99.*or delete that folder/);
});

test('a failed start quotes the log', async () => {
  await replaceDataFile('postgresql.auto.conf', 'no_such_setting = 1\n');
  await expect(started(startPostgres, dataDir)).rejects.toThrow(/did not start.*postgres\.log.*no_such_setting/s);
});
