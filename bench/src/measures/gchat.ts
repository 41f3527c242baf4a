import type { Measure } from '../bench.ts';
import { createGchatTurn } from '../gchat/driver.ts';
import { startGchatStandIn } from '../gchat/stand-in.ts';
import { IN_FLIGHT, type Turn, turnsPerSecond } from '../load.ts';
import { ratioOf } from '../report.ts';
import { interleave } from '../rounds.ts';

/** One Onedoor is on both platforms, and is timed on each in turn. */
export const gchat: Measure = async (bench) => {
  const standIn = await startGchatStandIn(bench.scope);
  const agents = { bench: { owner: 'ann@example.com', module: './agent.mjs', channel: false } };
  const onedoor = await bench.freshOnedoor('gchat', undefined, { gchat: standIn.section, agents });
  const turns = [createGchatTurn(onedoor.url, standIn, bench.scope), onedoor.slack.turn] as const;
  const rate = (turn: Turn): Promise<number> => turnsPerSecond(turn, bench.roundMs);

  for (const turn of turns) await turnsPerSecond(turn, bench.warmUpMs);
  const [samples, slack] = await interleave(bench.rounds, turns, rate);
  await onedoor.stop();
  const ratio = ratioOf('to its Slack turns', samples, slack);
  return [
    { what: `${IN_FLIGHT} Google Chat turns in flight`, samples, unit: 'turns/s', ratio, target: { atLeast: 0.5 } },
  ];
};
