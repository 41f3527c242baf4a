import { readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { startNats } from './index.ts';
import { isRecentEnough } from './nats-program.ts';
import { MAX_LOG_BYTES } from './server-log.ts';
import { started, tempDir } from './testing/fixtures.ts';

async function connected({ url }) {
  const { host, username, password } = new URL(url);
  const connection = await connect({ servers: host, user: username, pass: password, reconnect: false });
  onTestFinished(() => connection.close());
  return connection;
}

test('takes a stream larger than the disk, and keeps its writes through SIGKILL', async () => {
  const dataDir = await tempDir();
  const server = await started(startNats, dataDir);
  const connection = await connected(server);
  expect(connection.info.host).toBe('127.0.0.1');
  await (await jetstreamManager(connection)).streams.add({ name: 'LOG', subjects: ['log'], max_bytes: 2 ** 46 });
  await jetstream(connection).publish('log', 'kept');
  process.kill(server.pid, 'SIGKILL');
  await server.stop();
  const { streams } = await jetstreamManager(await connected(await started(startNats, dataDir)));
  expect((await streams.getMessage('LOG', { seq: 1 })).string()).toBe('kept');
  expect(await readFile(join(dataDir, 'nats', 'nats.conf'), 'utf8')).toContain('sync_interval: always');
});

test('an overlong log is cut down to its end', async () => {
  const dataDir = await tempDir();
  const log = join(dataDir, 'nats.log');
  await writeFile(log, `${'x'.repeat(3 * MAX_LOG_BYTES)}the end`);
  await started(startNats, dataDir);
  expect((await stat(log)).size).toBeLessThan(10_000);
  const older = await readFile(`${log}.1`, 'utf8');
  expect([older.length, older.slice(-7)]).toEqual([MAX_LOG_BYTES, 'the end']);
});

test('versions are compared as numbers', () => {
  const versions = ['2.9.25', '2.10.7', '2.10.22', '2.10.23', '2.11.0-beta', '3.0.0', 'unknown'];
  expect(versions.filter((version) => isRecentEnough(`nats-server: v${version}`))).toEqual(versions.slice(3, 6));
});
