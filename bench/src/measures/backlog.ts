import type { Bench, Measure } from '../bench.ts';
import { forEachInFlight } from '../load.ts';
import { ratioOf } from '../report.ts';
import { nextEcho } from '../slack/driver.ts';
import { CAN_READ_USAGE, peakMb } from '../systems/usage.ts';

const GROWTH = 4;
/** As many as may wait in one session. */
const BUSY_SESSION_MESSAGES = 100;

interface Drain {
  sessions: number;
  firstMs: number;
  lastMs: number;
  peakMb: number;
  /** How many answers had been sent by the time that every session had one. */
  answersToReachAll: number;
}

/**
 * Half of the messages are in busy sessions, and are stored first. The rest have a session each, and would wait behind
 * all of those if answers went by arrival alone. Times count from the start of `up`.
 */
async function drain(bench: Bench, messages: number): Promise<Drain> {
  const onedoor = await bench.freshOnedoor(`backlog-${messages}`);
  await onedoor.stop();
  const sessions: { thread: string; answers: string[] }[] = [];
  async function converse(length: number): Promise<void> {
    const exchanges = Array.from({ length }, nextEcho);
    let thread: string | undefined;
    for (const { text } of exchanges) thread = await onedoor.slack.send(text, thread);
    sessions.push({ thread: thread ?? '', answers: exchanges.map(({ answer }) => answer) });
  }
  await onedoor.withIngressAlone(async () => {
    await forEachInFlight(messages / 2 / BUSY_SESSION_MESSAGES, () => converse(BUSY_SESSION_MESSAGES));
    await forEachInFlight(messages / 2, () => converse(1));
  });

  const replies = sessions.map(({ thread, answers }) =>
    Promise.all(answers.map((answer) => onedoor.replies.expect(thread, answer))),
  );
  const startMs = performance.now();
  await onedoor.up();
  const arrivalsMs = await Promise.all(replies);
  const peak = peakMb((await onedoor.stores()).pid);
  await onedoor.stop();

  const allMs = arrivalsMs.flat().sort((a, b) => a - b);
  const allReachedMs = arrivalsMs.reduce((latestMs, [firstMs = 0]) => Math.max(latestMs, firstMs), 0);
  return {
    sessions: sessions.length,
    firstMs: (allMs[0] ?? Number.NaN) - startMs,
    lastMs: (allMs.at(-1) ?? Number.NaN) - startMs,
    peakMb: peak,
    answersToReachAll: allMs.lastIndexOf(allReachedMs) + 1,
  };
}

export const backlog: Measure = async (bench) => {
  if (!CAN_READ_USAGE) return [];
  const messages = bench.quick ? 4000 : 100_000;
  const small = await drain(bench, messages / GROWTH);
  const large = await drain(bench, messages);
  const what = `A backlog of ${messages.toLocaleString('en')} messages in ${large.sessions.toLocaleString('en')} sessions`;
  const toSmaller = (figure: keyof Drain) =>
    ratioOf(`to one ${GROWTH} times smaller`, [large[figure]], [small[figure]]);
  return [
    { what: `${what}: the first answer`, samples: [large.firstMs / 1000], unit: 's', ratio: toSmaller('firstMs') },
    { what: `${what}: the last answer`, samples: [large.lastMs / 1000], unit: 's', ratio: toSmaller('lastMs') },
    {
      what: `${what}: peak memory`,
      samples: [large.peakMb],
      unit: 'MB',
      ratio: toSmaller('peakMb'),
      target: { atMost: 1.25 },
    },
    {
      what: `${what}: sent until every session had an answer`,
      samples: [large.answersToReachAll],
      unit: 'answers',
      ratio: ratioOf('to one each', [large.answersToReachAll], [large.sessions]),
      target: { atMost: 1.25 },
    },
  ];
};
