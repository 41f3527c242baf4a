import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { startOnedoor } from './support/onedoor.ts';
import { seededRandom } from './support/random.ts';
import { serve, serveAll } from './support/services.ts';

// `npm run crash` repeats this with more kills. CRASH_SEED picks the order of kills and faults, though not their timing.
const SEED = Number(process.env.CRASH_SEED ?? 1);
const KILLS_OF_EACH = Number(process.env.CRASH_KILLS ?? 1);
const THREADS = 200;
const MESSAGES_PER_THREAD = 10;

const AGENT = `export default async ({ text, history }) => {
  await new Promise((done) => setTimeout(done, text.length * 5));
  return text + ' after ' + history.length / 2;
};`;

test(`no acknowledged message is lost, doubled or out of order, whatever is killed (seed ${SEED})`, {
  timeout: 240_000 * KILLS_OF_EACH,
}, async () => {
  const [forKills, forFaults] = [seededRandom(SEED * 7919), seededRandom(SEED * 104_729)];
  const onedoor = await startOnedoor({
    start: false,
    servers: 'own',
    files: { 'echo.mjs': AGENT },
    slack: { speed: 1000, delayedEvents: true },
  });
  const { slack } = onedoor;
  const services = [...Object.values(await serveAll(onedoor)), await serve(onedoor, 'web')];
  for (const kind of ['accept-and-drop', 'accept-and-500', 'drop']) {
    slack.inject({ method: 'chat.postMessage', times: Infinity, when: () => forFaults() < 0.01, fault: { kind } });
  }

  const restart = (service) => async () => {
    await service.process.stop('SIGKILL');
    service.start();
  };
  // A private server starts again by itself.
  const kill = (server) => async () => process.kill(await waitFor(() => server.pid), 'SIGKILL');
  const victims = Array.from({ length: KILLS_OF_EACH }, () => [
    ...services.map(restart),
    kill(onedoor.nats),
    kill(onedoor.postgres),
  ])
    .flat()
    .map((victim) => ({ victim, order: forKills() }))
    .sort((a, b) => a.order - b.order);

  // Each kill waits for its share of the messages, and the messages wait for it, so that every kill meets traffic.
  const total = THREADS * MESSAGES_PER_THREAD;
  const share = total / (victims.length + 1);
  let [said, kills] = [0, 0];
  const chaos = (async () => {
    for (const { victim } of victims) {
      await waitFor(() => said >= (kills + 0.7) * share, 200_000);
      await sleep(forKills() * 100);
      await victim();
      kills++;
    }
  })();

  const converse = async (_, thread) => {
    const texts = Array.from({ length: MESSAGES_PER_THREAD }, (_, index) => `${thread}/${index}`);
    let threadTs;
    for (const text of texts) {
      await waitFor(() => said < (kills + 2) * share, 200_000);
      // A follow-up that is a mention comes as two events. The next waits for the acknowledgement, which fixes the order.
      const { ts, acknowledged } = slack.say({
        channel: 'C1',
        user: 'UANN',
        threadTs,
        text: threadTs && said % 2 ? text : `<@UBOT> ${text}`,
      });
      said++;
      threadTs ??= ts;
      expect(await acknowledged).toBe(true);
      await sleep(forFaults() * 400);
    }
    return { threadTs, expected: texts.map((text, index) => `${text} after ${index}`) };
  };
  const [threads] = await Promise.all([Promise.all(Array.from({ length: THREADS }, converse)), chaos]);

  await waitFor(
    () => threads.every(({ threadTs }) => slack.replies('C1', threadTs).length >= MESSAGES_PER_THREAD),
    150_000,
  );
  await waitFor(
    async () => (await onedoor.query("select 1 from parts where status = 'delivered'")).length === total,
    60_000,
  );
  await onedoor.settle();
  expect(threads.map(({ threadTs }) => slack.replies('C1', threadTs).map(({ text }) => text))).toEqual(
    threads.map(({ expected }) => expected),
  );
  expect(slack.replies('C1')).toEqual([]);
  expect(slack.calls.filter(({ fault }) => fault).length).toBeGreaterThan(20);
});
