import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { KILLS_OF_EACH, SEED, startChaos } from './support/chaos.ts';
import { isFinished, startOnedoor } from './support/onedoor.ts';
import { seededRandom } from './support/random.ts';
import { serve, serveAll } from './support/services.ts';

const THREADS = 200;
const MESSAGES_PER_THREAD = 10;

const FILLER = ' and on'.repeat(2000);
const AGENT = `import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
export default async function* ({ text, history, artifact }) {
  yield text;
  while (text === 'held' && !existsSync(new URL('release', import.meta.url))) await sleep(100);
  await sleep(text.includes('slow') ? 1200 : text.length * 5);
  yield ' after ' + history.length / 2;
  if (text.includes('long')) yield '${FILLER}';
  if (text.includes('file')) await artifact({ name: 'copy.txt', data: text });
}`;

/** Each thread has one answer that is streamed. Some are in two parts, and some have a file. */
function textOf(thread, index) {
  const place = (thread + index) % MESSAGES_PER_THREAD;
  const habits = [
    place === 0 && 'slow',
    place < 2 && thread % 7 === 0 && 'long',
    place < 2 && thread % 3 === 0 && 'file',
  ];
  return [`${thread}/${index}`, ...habits.filter(Boolean)].join(' ');
}

function answerOf(text, index) {
  return `${text} after ${index}${text.includes('long') ? FILLER : ''}${text.includes('file') ? '\n\n- [copy.txt]' : ''}`;
}

const FAULTY = [
  'chat.postMessage',
  'chat.startStream',
  'chat.stopStream',
  'chat.update',
  'files.completeUploadExternal',
];

test(`no acknowledged message is lost, doubled or out of order, whatever is killed (seed ${SEED})`, {
  timeout: 240_000 * KILLS_OF_EACH,
}, async () => {
  const forFaults = seededRandom(SEED * 104_729);
  const onedoor = await startOnedoor({
    start: false,
    servers: 'own',
    files: { 'echo.mjs': AGENT },
    config: { delivery: { previewsPerMinute: 10_000 } },
    slack: { speed: 1000, delayedEvents: true },
  });
  const { slack } = onedoor;
  const services = [...Object.values(await serveAll(onedoor)), await serve(onedoor, 'web')];
  // Whatever the timing, one stream is open through as many kills as there are victims.
  const heldTs = await onedoor.mention('held');
  const held = await waitFor(() => slack.replies('C1', heldTs)[0]);

  for (const kind of ['accept-and-drop', 'accept-and-500', 'drop']) {
    for (const method of FAULTY) {
      const share = method === 'chat.postMessage' ? 0.01 : 0.03;
      slack.inject({ method, times: Infinity, when: () => forFaults() < share, fault: { kind } });
    }
  }

  const total = THREADS * MESSAGES_PER_THREAD;
  const chaos = startChaos(onedoor, services, total, () => onedoor.write('release', ''));

  const converse = async (_, thread) => {
    const texts = Array.from({ length: MESSAGES_PER_THREAD }, (_, index) => textOf(thread, index));
    let threadTs;
    for (const text of texts) {
      const said = await chaos.nextMessage();
      // A follow-up that is a mention comes as two events. The next waits for the acknowledgement, which fixes the order.
      const { ts, acknowledged } = slack.say({
        channel: 'C1',
        user: 'UANN',
        threadTs,
        text: threadTs && said % 2 ? text : `<@UBOT> ${text}`,
      });
      threadTs ??= ts;
      expect(await acknowledged).toBe(true);
      await sleep(forFaults() * 400);
    }
    return { threadTs, texts };
  };
  const [threads] = await Promise.all([Promise.all(Array.from({ length: THREADS }, converse)), chaos.done]);

  await waitFor(
    () => threads.every(({ threadTs }) => slack.replies('C1', threadTs).length >= MESSAGES_PER_THREAD),
    150_000,
  );
  const answered = "select 1 from parts where status = 'delivered' and key like '%.0'";
  await waitFor(async () => (await onedoor.query(answered)).length >= total + 1, 60_000);
  await onedoor.settle();
  for (const { threadTs, texts } of threads) {
    const replies = slack.replies('C1', threadTs);
    expect(replies.filter((reply) => !isFinished(reply) || reply.streaming_state === 'in_progress')).toEqual([]);
    expect(replies.map(({ text }) => text.replace(/\(http.*\)/, '')).join('')).toBe(texts.map(answerOf).join(''));
    expect(replies).toHaveLength(MESSAGES_PER_THREAD + texts.filter((text) => text.includes('long')).length);
    expect(slack.uploads('C1', threadTs).map(({ bytes }) => bytes.toString())).toEqual(
      texts.filter((text) => text.includes('file')),
    );
  }
  expect(slack.replies('C1', heldTs)).toMatchObject([
    { ts: held.ts, text: 'held after 0', streaming_state: 'completed' },
  ]);
  expect(slack.replies('C1')).toEqual([]);
  expect(slack.calls.filter(({ fault }) => fault).length).toBeGreaterThan(20);
});
