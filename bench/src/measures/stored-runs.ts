import type { Measure } from '../bench.ts';
import { IN_FLIGHT, keepInFlight, times, turnsPerSecond } from '../load.ts';
import { ratioOf } from '../report.ts';
import { interleave } from '../rounds.ts';
import { multiplyRows, padLog } from '../systems/multiply.ts';
import type { Onedoor } from '../systems/onedoor.ts';
import { logBytes, queryNumber, untilRows } from '../systems/stores.ts';
import { timeRestarts } from './restart.ts';

const gigabytes = (bytes: number): string => `${(bytes / 1e9).toPrecision(2)} GB`;

/** A million real turns would take a quarter of an hour, so some are real and the rest are copies. */
export const storedRuns: Measure = async (bench) => {
  const [turns, factor] = bench.quick ? [1000, 20] : [10_000, 100];
  const full = await bench.freshOnedoor('stored-runs');
  await keepInFlight(full.slack.turn, IN_FLIGHT, times(turns));
  await untilRows(full, turns, "runs where status = 'completed'");
  await untilRows(full, 0, 'parts where open');
  const [tables] = await Promise.all([multiplyRows(full, turns, factor), padLog(full, factor)]);
  await untilRows(full, turns * factor, 'runs');
  const inPostgres = gigabytes(await queryNumber(full, 'select pg_database_size(current_database())'));
  const inLog = gigabytes(await logBytes(full));

  // Both are then as new, and warm up alike.
  await full.stop();
  await full.up();
  const empty = await bench.freshOnedoor('no-stored-runs');
  const rate = ({ slack }: Onedoor): Promise<number> => turnsPerSecond(slack.turn, bench.roundMs);
  for (const { slack } of [full, empty]) await turnsPerSecond(slack.turn, bench.warmUpMs);
  const [samples, baseline] = await interleave(bench.rounds, [full, empty], rate);
  await empty.stop();
  const stored = `${(turns * factor).toLocaleString('en')} runs stored`;
  const restarts = await timeRestarts(bench, full, stored);
  await full.stop();

  const note = `With ${stored}: ${turns.toLocaleString('en')} are real turns. Their rows in ${tables.join(', ')} were copied under older keys, to ${inPostgres}. The log was padded to the ${inLog} that so many turns take, with messages of 512 KB that are no commits.`;
  return [
    {
      what: `${IN_FLIGHT} Slack turns in flight, with ${stored}`,
      samples,
      unit: 'turns/s',
      ratio: ratioOf('to an empty system', samples, baseline),
      target: { atLeast: 0.8 },
      note,
    },
    restarts,
  ];
};
