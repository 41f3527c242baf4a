import type { Measure } from '../bench.ts';
import { compare } from '../compare.ts';
import { keepInFlight, lasting } from '../load.ts';
import { median } from '../rounds.ts';

export const latency: Measure = (bench) =>
  compare(bench, {
    what: 'One Slack turn at a time',
    unit: 'ms',
    sample: async ({ slack }) => median(await keepInFlight(slack.turn, 1, lasting(bench.roundMs / 2))),
    targets: { 'bolt-bullmq': { atMost: 2.5 } },
  });
