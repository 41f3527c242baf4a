import type { Measure } from '../bench.ts';
import { compare } from '../compare.ts';
import { IN_FLIGHT, turnsPerSecond } from '../load.ts';

export const throughput: Measure = (bench) =>
  compare(bench, {
    what: `${IN_FLIGHT} Slack turns in flight`,
    unit: 'turns/s',
    sample: ({ slack }) => turnsPerSecond(slack.turn, bench.roundMs),
    targets: { 'bolt-bullmq': { atLeast: 4 }, 'chat-sdk': { atLeast: 2 }, bolt: { atLeast: 1 } },
  });
