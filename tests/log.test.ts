import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { event } from '@onedoor/contracts';
import { openDatabase } from '@onedoor/db';
import { connectLog, replay, startProcessor } from '@onedoor/log';
import { startNats } from '@onedoor/servers';
import { fuzzing } from '@onedoor/testing/fuzzing';
import { waitFor } from '@onedoor/testing/wait-for';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { createDatabase, snapshotOf, withConnection } from './support/databases.ts';
import { messagesOf, silentLogger } from './support/stored.ts';

// The loop by itself, on real servers, with a service that only counts. It borrows the outbox's name and one table.
const counts = { name: 'holds' };
const rules = {
  name: 'outbox',
  tables: [counts],
  commands: z.object({ name: z.string(), pad: z.string().optional() }),
  events: event('counted', { name: z.string().max(3000), pad: z.string().optional() }),
  follows: {},
  decide({ command }, decision) {
    decision.emit({ type: 'counted', ...command });
    if (command.name === 'poison') throw new Error('It cannot be decided');
    return { result: decision.need(counts, command.name) };
  },
  evolve: ({ name }, rows) => rows.put(counts, name, { count: (rows.get(counts, name)?.count ?? 0) + 1 }),
};
const storage = { sizeBytes: 2 ** 28, replicas: 1 };
const CUT_THE_LEASE = `select pg_terminate_backend(pid) from pg_locks
  where locktype = 'advisory' and database = (select oid from pg_database where datname = current_database())`;
const SUBJECT = 'onedoor.events.outbox';

async function setUp() {
  const dataDir = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
  const nats = await startNats({ dataDir, say: () => {} });
  const connect = () =>
    connectLog({ url: nats.url, storage, rootKey: undefined, logger: silentLogger, patienceMs: 10_000 });
  const log = await connect();
  const cleanUps = [() => rm(dataDir, { recursive: true }), () => nats.stop(), () => log.close()];
  onTestFinished(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });

  const newDatabase = async () => {
    const database = await createDatabase();
    cleanUps.push(database.drop);
    return database.url;
  };
  const databaseUrl = await newDatabase();
  const start = (options) => {
    const url = options?.databaseUrl ?? databaseUrl;
    const db = openDatabase(url);
    const { promise: fatal, resolve: onFatal } = withResolvers();
    const service = startProcessor(
      { log, db, databaseUrl: url, logger: silentLogger, onFatal, ...options },
      rules,
      () => ({}),
    );
    cleanUps.push(() => service.stop().then(() => db.destroy()));
    return { ...service, fatal, becomes: (state) => waitFor(() => service.health().state === state) };
  };
  const count = (name, { key = crypto.randomUUID(), ...more } = {}) =>
    log.commands.submit('outbox', { key, body: { name, ...more } }, AbortSignal.timeout(40_000));
  const commits = async () => (await messagesOf(log, 'EVENTS')).map((text) => JSON.parse(text));
  return { log, connect, databaseUrl, newDatabase, start, count, commits };
}

function withResolvers() {
  let resolve;
  const promise = new Promise((settle) => (resolve = settle));
  return { promise, resolve };
}

test('commands that wait share a commit, see each other, and replay to the same rows', async () => {
  const { log, start, count, commits, databaseUrl, newDatabase } = await setUp();
  await start().becomes('leading');
  const outcomes = await Promise.all(
    Array.from({ length: 300 }, (_, index) => count(index % 2 ? 'odd' : 'é'.repeat(3000))),
  );
  expect(outcomes.map(({ result }) => result.count)).toEqual(
    Array.from({ length: 300 }, (_, index) => 1 + (index >> 1)),
  );
  expect((await count('large', { pad: 'x'.repeat(3_000_000) })).result).toEqual({ count: 1 });
  expect((await commits()).length).toBeLessThan(10);

  const [live, empty] = [await snapshotOf(databaseUrl), await newDatabase()];
  await replay(log, rules, empty, Number(live.checkpoints[0].sequence));
  expect(await snapshotOf(empty)).toEqual(live);
});

test('an input that cannot be decided is rejected with its cause, changes nothing and blocks nothing', async () => {
  const { log, start, count, commits, databaseUrl } = await setUp();
  await log.jetstream.publish('onedoor.commands.outbox', 'not JSON');
  start();
  expect(await Promise.all([count('a'), count('poison'), count(7), count('x'.repeat(3001)), count('a')])).toEqual([
    { result: { count: 1 } },
    { refused: 'invalid', message: 'It cannot be decided' },
    { refused: 'invalid', message: expect.stringContaining('name') },
    { refused: 'invalid', message: expect.stringContaining('3000') },
    { result: { count: 2 } },
  ]);
  expect(
    (await commits()).flatMap(({ events }) => events).filter(({ type }) => type === 'input.rejected'),
  ).toHaveLength(4);
  expect((await snapshotOf(databaseUrl)).holds.map(({ key }) => key)).toEqual(['a']);
});

test('a repeat is decided from state, long after its command was trimmed, and an idle log does not grow', async () => {
  const { log, start, count, commits } = await setUp();
  const first = start({ trimIntervalMs: 50 });
  await count('a', { key: 'once' });
  await count('a');
  await waitFor(async () => (await messagesOf(log, 'COMMANDS')).join() === '{"v":1,"commands":[]}');
  await first.stop();
  const before = (await commits()).length;
  await start().becomes('leading');
  expect(await count('a', { key: 'once' })).toEqual({ result: { count: 1 } });
  // Only the takeover.
  expect(await commits()).toHaveLength(before + 1);
});

test("a command that was never decided is carried out when it comes again, within the server's duplicate window", async () => {
  const { log, start, count } = await setUp();
  await log.commands.store('outbox', { key: 'again', body: { name: 'a' } });
  await log.manager.streams.purge('COMMANDS');
  start();
  expect(await count('a', { key: 'again' })).toEqual({ result: { count: 1 } });
});

test('the fence holds with no lease: two writers that both think they lead count each command once', async () => {
  const { start, count, newDatabase, commits } = await setUp();
  start();
  start({ databaseUrl: await newDatabase() });
  const seen = [];
  for (let round = 0; round < 20; round++) seen.push(...(await Promise.all([count('a'), count('a')])));
  expect(seen.map(({ result }) => result.count).sort((a, b) => a - b)).toEqual(
    Array.from({ length: 40 }, (_, index) => index + 1),
  );
  const counters = (await commits()).map(({ counter }) => counter);
  expect(counters).toEqual(counters.map((_, index) => index + 1));
});

test('a standby takes over from a leader that loses its connection, and catches up on what Postgres forgot', async () => {
  const { start, count, databaseUrl } = await setUp();
  await start().becomes('leading');
  await start().becomes('standby');
  await count('a');
  await withConnection(databaseUrl, (query) => query(`truncate holds, checkpoints; ${CUT_THE_LEASE}`));
  expect(await count('a')).toEqual({ result: { count: 2 } });
});

test('any interleaving of repeats, restarts and lost tables counts each command once, in order', async () => {
  const { log, start, count, databaseUrl, newDatabase } = await setUp();
  let service = start();
  const upsets = {
    restart: () => service.stop().then(() => (service = start())),
    crash: () => withConnection(databaseUrl, (query) => query(CUT_THE_LEASE)),
    async wipe() {
      await service.stop();
      await withConnection(databaseUrl, (query) => query('truncate holds, outbox_outcomes, checkpoints'));
      service = start();
    },
  };
  const step = fc.oneof({ arbitrary: fc.nat(7), weight: 6 }, fc.constantFrom(...Object.keys(upsets)));
  await service.becomes('leading');
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 25 }), async (steps) => {
      const name = crypto.randomUUID();
      const keys = new Set();
      for (const one of steps) {
        if (upsets[one]) await upsets[one]();
        else {
          keys.add(`${name} ${one}`);
          await log.commands.store('outbox', { key: `${name} ${one}`, body: { name } });
        }
      }
      const outcomes = await Promise.all([...keys, `${name} last`].map((key) => count(name, { key })));
      expect(outcomes).toEqual(outcomes.map((_, index) => ({ result: { count: index + 1 } })));
    }),
    fuzzing(3),
  );
  await service.stop();
  const [live, empty] = [await snapshotOf(databaseUrl), await newDatabase()];
  await replay(log, rules, empty, Number(live.checkpoints[0].sequence));
  expect(await snapshotOf(empty)).toEqual(live);
});

const forged = (fields) =>
  JSON.stringify({ v: 1, id: 'x', counter: 1, positions: { commands: 0, followed: {} }, events: [], ...fields });

test.each([
  ['a hole', { counter: 2 }, 'has a hole'],
  ['a newer format', { v: 2 }, 'Upgrade Onedoor'],
  ['a position past the end of the commands', { positions: { commands: 9, followed: {} } }, 'first_seq above 9'],
])('a log with %s stops the service with a clear error', async (_name, fields, message) => {
  const { log, start } = await setUp();
  await log.jetstream.publish(SUBJECT, forged(fields));
  expect((await start().fatal).message).toContain(message);
});

test('a log that lost its tail and reused its numbers stops the service before it writes', async () => {
  const { log, connect, start, commits } = await setUp();
  const first = start();
  await first.becomes('leading');
  await first.stop();
  await log.manager.streams.delete('EVENTS');
  await (await connect()).close();
  await log.jetstream.publish(SUBJECT, forged());
  expect((await start().fatal).message).toContain('that the log does not');
  expect(await commits()).toHaveLength(1);
});

test('a stream whose limits discard is refused', async () => {
  const { log, connect } = await setUp();
  await log.manager.streams.update('EVENTS', { max_msgs: 10 });
  await expect(connect()).rejects.toThrow('limits that discard');
});

test("a busy service's tables catch up by themselves, and before anyone is given an outcome", async () => {
  const { log, start, databaseUrl, count } = await setUp();
  await start().becomes('leading');
  const burst = (name) =>
    Promise.all(Array.from({ length: 50 }, () => log.commands.store('outbox', { body: { name } })));
  const stored = () => withConnection(databaseUrl, (query) => query('select key, data from holds order by key'));

  await burst('unasked');
  await waitFor(async () => (await stored())[0]?.data.count === 50);

  await burst('asked');
  await burst('asked');
  expect((await count('asked')).result).toEqual({ count: 101 });
  expect((await stored())[0]).toEqual({ key: 'asked', data: { count: 101 } });
});
