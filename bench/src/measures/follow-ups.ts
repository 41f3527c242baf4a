import type { Measure } from '../bench.ts';
import { forEachInFlight, IN_FLIGHT, type Turn, turnsPerSecond } from '../load.ts';
import { ratioOf } from '../report.ts';
import { interleave } from '../rounds.ts';
import { nextEcho, timeToReply } from '../slack/driver.ts';

const EARLIER_TURNS = 3;

/** Each round has new threads, and enough that it adds only a few turns to each, so that every round reads as much. */
export const followUps: Measure = async (bench) => {
  const { slack } = await bench.onedoor();
  const threadCount = bench.quick ? 2 * IN_FLIGHT : 10 * IN_FLIGHT;
  const followUpIn = (thread: string | undefined): Promise<number> => timeToReply(slack.mention(nextEcho(), thread));

  async function followUpInNewThreads(): Promise<Turn> {
    const threads = await forEachInFlight(threadCount, async () => {
      const first = slack.mention(nextEcho());
      await timeToReply(first);
      for (let turn = 1; turn < EARLIER_TURNS; turn++) await followUpIn(first.thread);
      return first.thread;
    });
    // A thread is out of the line while it waits for its answer, so no turn waits behind another.
    return async () => {
      const thread = threads.shift() ?? '';
      const tookMs = await followUpIn(thread);
      threads.push(thread);
      return tookMs;
    };
  }

  const [samples, firstTurns] = await interleave(
    bench.rounds,
    [followUpInNewThreads, () => slack.turn],
    async (prepare) => turnsPerSecond(await prepare(), bench.roundMs),
  );
  const what = `${IN_FLIGHT} Slack follow-ups in flight, in threads of ${EARLIER_TURNS} turns or more`;
  return [{ what, samples, unit: 'turns/s', ratio: ratioOf('to new threads', samples, firstTurns) }];
};
