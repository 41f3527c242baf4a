import type { Measure } from '../bench.ts';
import { keepInFlight, times } from '../load.ts';
import { ratioOf } from '../report.ts';
import { interleave, median } from '../rounds.ts';
import { nextEcho } from '../slack/driver.ts';

const EARLY_TURN = 100;
/** One turn is too noisy to time, so a sample is the median of this many around it. */
const WINDOW_TURNS = 20;

/** Each round alternates between two sessions, so that the late turns have no warmer process than the early ones. */
export const longSession: Measure = async (bench) => {
  const lateTurn = bench.quick ? 200 : 1000;
  const ask = await (await bench.onedoor()).api();

  async function sessionNear(turn: number, round: number): Promise<string> {
    const key = `to-turn-${turn}-in-round-${round}`;
    await keepInFlight(() => ask(nextEcho(), key), 1, times(turn - WINDOW_TURNS / 2));
    return key;
  }
  const pairs = await Promise.all(
    Array.from({ length: bench.rounds }, (_, round) =>
      Promise.all([sessionNear(EARLY_TURN, round), sessionNear(lateTurn, round)]),
    ),
  );

  const [early, late]: [number[], number[]] = [[], []];
  for (const pair of pairs) {
    const [earlyMs, lateMs] = await interleave(WINDOW_TURNS, pair, (key) => ask(nextEcho(), key));
    early.push(median(earlyMs));
    late.push(median(lateMs));
  }
  return [
    {
      what: `Turn ${lateTurn.toLocaleString('en')} of one session`,
      samples: late,
      unit: 'ms',
      ratio: ratioOf(`to turn ${EARLY_TURN}`, late, early),
      target: { atMost: 1.5 },
    },
  ];
};
