import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { SERVICE_NAMES } from '../cli/src/system/service-names.ts';
import { natsCluster } from './support/nats-servers.ts';
import { startOnedoor } from './support/onedoor.ts';
import { serve } from './support/services.ts';
import { withLog } from './support/stored.ts';

// `npm run cluster` takes the services one at a time, and times each takeover. Otherwise they go together,
// what has been killed is not restarted a second time, and of the NATS servers only the stream's leader restarts.
const IN_FULL = process.env.CLUSTER === 'full';
const TAKEOVER_MS = 3000;
const PATIENCE_MS = 90_000;
const STATEFUL = ['coordinator', 'scheduler', 'channel-provisioner', 'outbox'];
const TALKERS = 12;
const MESSAGES_PER_THREAD = 4;
const AGENT = `export default async ({ text, history }) => {
  await new Promise((done) => setTimeout(done, 50));
  return text + ' after ' + history.length / 2;
};`;

const until = (look) => waitFor(look, PATIENCE_MS);
const isWell = ({ state }) => until(async () => /^(up|leading|standby)/.test(await state()));
const each = async (items, work) => {
  if (!IN_FULL) await Promise.all(items.map(work));
  else for (const item of items) await work(item);
};

/** Keeps threads going, through whichever ingress is next, until it is stopped. */
function talk(slack, doors) {
  const threads = [];
  let [said, turns, stopped] = [0, 0, false];
  const balancer = setInterval(() => (slack.eventsUrl = `${doors[turns++ % 2].url}/slack/events`), 30);
  const say = async (thread) => {
    const text = `message ${said++}`;
    const { ts, acknowledged } = slack.say({
      channel: 'C1',
      user: 'UANN',
      threadTs: thread.ts,
      text: `<@UBOT> ${text}`,
    });
    thread.ts ??= ts;
    thread.expected.push(`${text} after ${thread.expected.length}`);
    thread.refused ||= !(await acknowledged);
  };
  const open = async () => {
    const thread = { expected: [] };
    threads.push(thread);
    await say(thread);
    return thread;
  };
  const talkers = Array.from({ length: TALKERS }, async () => {
    while (!stopped) {
      const thread = await open();
      do await sleep(300).then(() => say(thread));
      while (thread.expected.length < MESSAGES_PER_THREAD);
      // Or a backlog would make the simulator show posts after their timeout, which is past what is promised.
      await until(() => slack.replies('C1', thread.ts).length >= MESSAGES_PER_THREAD);
    }
  });
  return {
    /** Starts a thread, and waits for its answer. */
    async probe() {
      const { ts } = await open();
      await until(() => slack.replies('C1', ts).length > 0);
    },
    async stop() {
      stopped = true;
      await Promise.all(talkers);
      clearInterval(balancer);
      return threads;
    },
  };
}

test('in a cluster nothing is lost or doubled while leaders are killed, one is frozen and everything restarts', {
  timeout: 600_000,
}, async () => {
  const nats = await natsCluster();
  const onedoor = await startOnedoor({
    start: false,
    config: { storage: { replicas: 3, size: '1GB' } },
    files: { 'echo.mjs': AGENT },
    env: { NATS_URL: nats.url },
    slack: { speed: 2000, delayedEvents: true },
  });
  onedoor.stores.natsUrl = nats.url;
  const { slack } = onedoor;
  const all = await Promise.all([...SERVICE_NAMES, ...SERVICE_NAMES].map((name) => serve(onedoor, name)));
  const replicasOf = (name) => all.filter((service) => service.name === name);
  const activeOf = (name) =>
    until(async () => {
      const states = await Promise.all(replicasOf(name).map(({ state }) => state()));
      return replicasOf(name)[STATEFUL.includes(name) ? states.indexOf('leading') : 0];
    });
  const events = () =>
    until(() => withLog(nats.url, async ({ manager }) => (await manager.streams.info('EVENTS')).cluster));
  const inStep = () =>
    until(async () => (await events()).replicas.filter(({ current, offline }) => current && !offline).length === 2);
  await Promise.all(all.map(isWell));
  expect(await onedoor.cli(['apply'])).toMatchObject({ code: 0 });
  await inStep();
  const load = talk(slack, replicasOf('ingress-slack'));
  await load.probe();

  const streamLeader = nats.servers[(await events()).leader];
  await streamLeader.stop('SIGKILL');
  await load.probe();
  await streamLeader.start();
  await inStep();

  const takeoverMs = {};
  const killed = await Promise.all(SERVICE_NAMES.map(activeOf));
  await each(killed, async (service) => {
    await service.process.stop('SIGKILL');
    const sinceMs = Date.now();
    await load.probe();
    const standby = replicasOf(service.name).find((other) => other !== service);
    if (STATEFUL.includes(service.name)) await until(async () => (await standby.state()) === 'leading');
    takeoverMs[service.name] = Date.now() - sinceMs;
    service.start();
    await isWell(service);
  });

  if (IN_FULL) console.info('From a kill to an answer, in ms:', takeoverMs);

  const frozen = await activeOf('coordinator');
  frozen.process.signal('SIGSTOP');
  await load.probe();
  frozen.process.signal('SIGCONT');
  await until(async () => (await frozen.state()) === 'standby');

  await each(
    all.filter((service) => IN_FULL || !killed.includes(service)),
    async (service) => {
      expect(await service.process.stop()).toBe(0);
      service.start();
      await isWell(service);
    },
  );
  for (const server of IN_FULL ? Object.values(nats.servers) : []) {
    await server.stop();
    await server.start();
    // The leader's view of a replica can date from before its restart, so the server itself is asked first.
    await until(server.isHealthy);
    await inStep();
  }
  await load.probe();

  const threads = await load.stop();
  expect(threads.filter(({ refused }) => refused)).toEqual([]);
  await until(() => threads.every(({ ts, expected }) => slack.replies('C1', ts).length >= expected.length));
  await onedoor.settle();
  expect(threads.map(({ ts }) => slack.replies('C1', ts).map(({ text }) => text))).toEqual(
    threads.map(({ expected }) => expected),
  );
  expect(slack.replies('C1')).toEqual([]);
  expect(all.filter(({ process }) => process.code !== undefined).map(({ name }) => name)).toEqual([]);

  if (!IN_FULL) return;
  console.info(`${threads.flatMap(({ expected }) => expected).length} messages were answered.`);
  expect(Object.entries(takeoverMs).filter(([, ms]) => ms > TAKEOVER_MS)).toEqual([]);
});
