import { spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { connectLog, readSubject } from '@onedoor/log';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, onTestFinished, test } from 'vitest';
import { SERVICE_NAMES } from '../cli/src/system/service-names.ts';
import { explainThreads } from './support/evidence.ts';
import { natsCluster } from './support/nats-cluster.ts';
import { startOnedoor } from './support/onedoor.ts';
import { seededRandom } from './support/random.ts';
import { succeed, textOfArchive } from './support/record.ts';
import { serve } from './support/services.ts';
import { silentLogger, withLog } from './support/stored.ts';
import { COUNTING_AGENT, talk } from './support/talkers.ts';

// It picks the order of kills and restarts, though not their timing.
const SEED = Number(process.env.CRASH_SEED ?? process.pid);
const TAKEOVER_MS = 3000;
const PATIENCE_MS = 90_000;
const STATEFUL = ['coordinator', 'scheduler', 'channel-provisioner', 'outbox'];
const STREAMS = ['COMMANDS', 'EVENTS', 'KV_CONNECTIONS', 'KV_SECRETS', 'OBJ_FILES'];

const until = (look) => waitFor(look, PATIENCE_MS);
const isWell = ({ state }) => until(async () => /^(up|leading|standby)/.test(await state()));

async function onCluster(nats, env = {}) {
  const onedoor = await startOnedoor({
    start: false,
    config: { storage: { replicas: 3, size: '1GB' } },
    files: { 'echo.mjs': COUNTING_AGENT },
    env: { NATS_URL: nats.url, ...env },
    slack: { speed: 2000, delayedEvents: true },
  });
  onedoor.stores.natsUrl = nats.url;
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(await nats.describe());
  });
  return onedoor;
}

/** Waits until every server holds what any holds now. A server's /healthz can be fine while its copy stands still. */
async function caughtUp(nats) {
  const lastOf = (copy, name) => copy[name]?.last ?? -1;
  const before = await until(nats.copies);
  await until(async () =>
    (await nats.copies()).every((copy) =>
      STREAMS.every((name) => before.every((other) => lastOf(copy, name) >= lastOf(other, name))),
    ),
  );
}

async function expectThreeEqualCopies(nats) {
  const [copy] = await until(async () => {
    const copies = await nats.copies();
    return copies.every((one) => isDeepStrictEqual(one, copies[0])) && copies;
  });
  expect(copy).toEqual(Object.fromEntries(STREAMS.map((name) => [name, expect.objectContaining({ replicas: 3 })])));
}

test('in a cluster nothing is lost or doubled while leaders are killed, one is frozen and everything restarts', {
  timeout: 600_000,
}, async () => {
  console.info(`CRASH_SEED=${SEED}`);
  const random = seededRandom(SEED * 7919);
  const shuffled = (items) =>
    items
      .map((item) => ({ item, order: random() }))
      .sort((a, b) => a.order - b.order)
      .map(({ item }) => item);
  const nats = await natsCluster();
  const onedoor = await onCluster(nats);
  const { slack } = onedoor;
  const all = await Promise.all([...SERVICE_NAMES, ...SERVICE_NAMES].map((name) => serve(onedoor, name)));
  const replicasOf = (name) => all.filter((service) => service.name === name);
  const activeOf = (name) =>
    until(async () => {
      const states = await Promise.all(replicasOf(name).map(({ state }) => state()));
      return replicasOf(name)[STATEFUL.includes(name) ? states.indexOf('leading') : 0];
    });
  await Promise.all(all.map(isWell));
  await succeed(onedoor, ['apply']);
  await caughtUp(nats);
  const load = talk(slack, replicasOf('ingress-slack'), until);
  const { threads } = load;
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(await explainThreads(onedoor, threads));
  });
  await load.probe();

  const leader = await until(() =>
    withLog(nats.url, async ({ manager }) => (await manager.streams.info('EVENTS')).cluster.leader),
  );
  await nats.servers[leader].stop('SIGKILL');
  await load.probe();
  await nats.start(leader);
  await caughtUp(nats);

  const takeoverMs = {};
  for (const name of shuffled(SERVICE_NAMES)) {
    const service = await activeOf(name);
    await service.process.stop('SIGKILL');
    const sinceMs = Date.now();
    await load.probe();
    const standby = replicasOf(name).find((other) => other !== service);
    if (STATEFUL.includes(name)) await until(async () => (await standby.state()) === 'leading');
    takeoverMs[name] = Date.now() - sinceMs;
    service.start();
    await isWell(service);
  }
  console.info('From a kill to an answer, in ms:', takeoverMs);

  const frozen = await activeOf('coordinator');
  frozen.process.signal('SIGSTOP');
  await load.probe();
  frozen.process.signal('SIGCONT');
  await until(async () => (await frozen.state()) === 'standby');

  for (const service of shuffled(all)) {
    expect(await service.process.stop()).toBe(0);
    service.start();
    await isWell(service);
  }
  for (const name of shuffled(Object.keys(nats.servers))) {
    await nats.servers[name].stop();
    await nats.start(name);
    await caughtUp(nats);
    await load.probe();
  }

  const answered = threads.flatMap(({ ts }) => slack.replies('C1', ts).map(({ text }) => text));
  await succeed(onedoor, ['export', 'backup.gz']);
  await succeed(onedoor, ['replay', '--verify']);

  await load.stop();
  expect(threads.filter(({ refused }) => refused)).toEqual([]);
  await until(() => threads.every(({ ts, expected }) => slack.replies('C1', ts).length >= expected.length));
  await onedoor.settle();
  expect(threads.map(({ ts }) => slack.replies('C1', ts).map(({ text }) => text))).toEqual(
    threads.map(({ expected }) => expected),
  );
  expect(slack.replies('C1')).toEqual([]);
  expect(all.filter(({ process }) => process.code !== undefined).map(({ name }) => name)).toEqual([]);
  await expectThreeEqualCopies(nats);
  const archive = textOfArchive(await readFile(join(onedoor.dir, 'backup.gz')));
  const archived = new Set(archive.match(/message \d+ after \d+/g));
  expect(answered.filter((text) => !archived.has(text))).toEqual([]);

  console.info(`${threads.flatMap(({ expected }) => expected).length} messages were answered.`);
  expect(Object.entries(takeoverMs).filter(([, ms]) => ms > TAKEOVER_MS)).toEqual([]);
});

test('an export from one machine goes into an empty cluster, gets three replicas, and carries on after resume', async () => {
  const single = await startOnedoor({ files: { 'echo.mjs': COUNTING_AGENT } });
  const { slack } = single;
  const threadTs = await single.mention('one');
  await single.replies(threadTs);
  await single.settle();
  await slack.goOffline();
  await single.mention('two', { threadTs });
  await single.process.stop();
  await slack.goOnline();
  await succeed(single, ['export', 'backup.gz']);

  const nats = await natsCluster();
  const moved = await onCluster(nats, { SLACK_API_URL: slack.apiUrl });
  await succeed(moved, ['import', join(single.dir, 'backup.gz')]);
  await expectThreeEqualCopies(nats);
  await moved.up();
  slack.eventsUrl = `${moved.url}/slack/events`;
  await single.mention('three', { threadTs });
  await until(async () => (await moved.rows('runs')).length === 3);
  expect(await single.replies(threadTs)).toEqual(['one after 0']);

  await succeed(moved, ['resume']);
  await until(() => slack.replies('C1', threadTs).length >= 3);
  await moved.settle();
  expect(await single.replies(threadTs)).toEqual(['one after 0', 'two after 1', 'three after 2']);
  await succeed(moved, ['replay', '--verify']);

  await moved.process.stop();
  await succeed(moved, ['erase', '--person', 'ann@example.com']);
  await succeed(moved, ['compact']);
  await expectThreeEqualCopies(nats);
});

test('readers leave a replica that has stopped following, though its server stays up', async ({ skip }) => {
  skip(spawnSync('prlimit', ['--version']).status !== 0, 'It takes prlimit to make one server fail to write.');
  const nats = await natsCluster();
  const storage = { sizeBytes: 2 ** 28, replicas: 3 };
  const log = await connectLog({ url: nats.url, storage, logger: silentLogger, patienceMs: PATIENCE_MS });
  const aborter = new AbortController();
  onTestFinished(() => {
    aborter.abort();
    return log.close();
  });
  const from = { stream: 'EVENTS', subject: 'onedoor.events.outbox', afterSequence: 0 };
  const append = async () => (await log.jetstream.publish(from.subject, JSON.stringify('x'.repeat(400_000)))).seq;
  const readers = Array.from({ length: 12 }, () => []);
  for (const read of readers) {
    void (async () => {
      for await (const { sequence } of readSubject(log, from, AbortSignal.any([aborter.signal]))) read.push(sequence);
    })();
  }
  const stored = [await append()];
  await until(() => readers.every((read) => read.length === 1));

  const { leader } = (await log.manager.streams.info('EVENTS')).cluster;
  const hosts = (await log.manager.consumers.list('EVENTS').next()).map(({ cluster }) => cluster.leader);
  const stuck = nats.servers[hosts.find((name) => name !== leader)];
  // Its copy of EVENTS is past this size, and its other files are not.
  expect(spawnSync('prlimit', ['--pid', String(stuck.pid), '--fsize=300000']).status).toBe(0);
  stored.push(await append(), await append());

  await until(() => readers.every((read) => read.length >= stored.length));
  expect(readers).toEqual(readers.map(() => stored));
  expect((await stuck.streams()).EVENTS.state.last_seq).toBeLessThan(stored.at(-1));
});
