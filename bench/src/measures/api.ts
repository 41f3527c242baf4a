import type { Measure } from '../bench.ts';
import { IN_FLIGHT, type Turn, turnsPerSecond } from '../load.ts';
import { ratioOf } from '../report.ts';
import { interleave } from '../rounds.ts';
import { nextEcho } from '../slack/driver.ts';

export const api: Measure = async (bench) => {
  const onedoor = await bench.onedoor();
  const ask = await onedoor.api();
  const apiTurn: Turn = () => ask(nextEcho());
  const rate = (turn: Turn): Promise<number> => turnsPerSecond(turn, bench.roundMs / 2);

  await turnsPerSecond(apiTurn, bench.warmUpMs);
  const [samples, slack] = await interleave(bench.rounds, [apiTurn, onedoor.slack.turn], rate);
  const what = `${IN_FLIGHT} turns in flight through \`POST /api/v1/runs\``;
  return [{ what, samples, unit: 'turns/s', ratio: ratioOf('to its Slack turns', samples, slack) }];
};
