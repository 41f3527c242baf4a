import { setTimeout as sleep } from 'node:timers/promises';
import { ONE_WAY, THE_OTHER_WAY } from '@onedoor/testing/gchat/switches';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, onTestFinished, test } from 'vitest';
import { KILLS_OF_EACH, SEED, startChaos } from './support/chaos.ts';
import { SPACE, startGchat, textOf } from './support/gchat.ts';
import { startOnedoor } from './support/onedoor.ts';
import { seededRandom } from './support/random.ts';
import { serveAll } from './support/services.ts';

const THREADS = 50;
const MESSAGES_PER_THREAD = 8;

const AGENT = `import { setTimeout as sleep } from 'node:timers/promises';
export default async function* ({ text, history }) {
  yield text;
  await sleep(text.includes('slow') ? 1200 : 20);
  yield ' after ' + history.length / 2;
}`;

test(`on Google Chat, no acknowledged message is lost, doubled or out of order, whatever is killed (seed ${SEED})`, {
  timeout: 240_000 * KILLS_OF_EACH,
}, async () => {
  const random = seededRandom(SEED * 104_729);
  const gchat = await startGchat({ ...(SEED % 2 ? THE_OTHER_WAY : ONE_WAY), ackDeadlineMs: 1000 });
  onTestFinished(gchat.close);
  const config = { slack: undefined, delivery: { previewsPerMinute: 10_000 } };
  const onedoor = await startOnedoor(
    gchat.into({ start: false, servers: 'own', files: { 'echo.mjs': AGENT }, config }),
  );
  gchat.reach(onedoor);
  const services = Object.values(await serveAll(onedoor, 'ingress-gchat'));
  await gchat.subscribed();
  for (const kind of ['accept-and-drop', 'accept-and-500', 'drop']) {
    for (const method of ['messages.create', 'messages.patch', 'pubsub.pull', 'pubsub.acknowledge'])
      gchat.api.inject({ method, times: Infinity, when: () => random() < 0.02, fault: { kind } });
  }

  const total = THREADS * MESSAGES_PER_THREAD;
  const chaos = startChaos(onedoor, services, total - THREADS);
  // The kills begin once answers are streaming, or the outbox could be down for every one of them.
  const streaming = waitFor(async () => (await onedoor.events('preview.shown')).length > 5);
  const converse = async (_, number) => {
    const texts = Array.from({ length: MESSAGES_PER_THREAD }, (_, index) =>
      index > 0 && (number + index) % MESSAGES_PER_THREAD ? `${number}/${index}` : `${number}/${index} slow`,
    );
    let thread = await gchat.mention(texts[0]);
    await streaming;
    for (const text of texts.slice(1)) {
      // A mention comes over HTTP and from Pub/Sub, and a plain follow-up from Pub/Sub alone.
      const isPlain = (await chaos.nextMessage()) % 2;
      thread = await (isPlain ? gchat.say : gchat.mention)(text, { thread });
      await sleep(random() * 200);
    }
    return { thread, expected: texts.map((text, index) => `${text} after ${index}`) };
  };
  const [threads] = await Promise.all([Promise.all(Array.from({ length: THREADS }, converse)), chaos.done]);

  await waitFor(
    async () => (await onedoor.query("select 1 from parts where status = 'delivered'")).length >= total,
    150_000,
  );
  await onedoor.settle();
  expect(threads.map(({ thread }) => gchat.replies(SPACE, thread).map(textOf))).toEqual(
    threads.map(({ expected }) => expected),
  );
  expect(gchat.replies(SPACE)).toEqual([]);
  expect(gchat.callsTo('messages.patch').length).toBeGreaterThan(5);
  expect(gchat.api.calls.filter(({ fault }) => fault).length).toBeGreaterThan(10);
});
