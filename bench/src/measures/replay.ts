import { run } from '@onedoor/servers';
import type { Measure } from '../bench.ts';
import { IN_FLIGHT, keepInFlight, times } from '../load.ts';
import { CLI } from '../paths.ts';
import { ratioOf } from '../report.ts';
import { cleanEnv } from '../systems/process.ts';

const GROWTH = 4;
const REPORT_MEMORY = `data:text/javascript,process.on('exit', () => console.log(process.resourceUsage().maxRSS))`;

/** The whole command is timed, with its start, while `up` idles. Its peak memory is read at two sizes of the log. */
export const replay: Measure = async (bench) => {
  const turns = bench.quick ? 500 : 20_000;
  const onedoor = await bench.freshOnedoor('replay');

  async function replayAfter(
    moreTurns: number,
    rounds: number,
  ): Promise<{ events: number; rates: number[]; peaksMb: number[] }> {
    await keepInFlight(onedoor.slack.turn, IN_FLIGHT, times(moreTurns));
    const found = { events: 0, rates: [] as number[], peaksMb: [] as number[] };
    for (let round = 0; round < rounds; round++) {
      const startMs = performance.now();
      const output = await run(process.execPath, ['--import', REPORT_MEMORY, CLI, 'replay'], {
        cwd: onedoor.dir,
        env: cleanEnv(),
      });
      const [events = 0, peakKb = 0] = (output.match(/\d+/g) ?? []).map(Number);
      found.events = events;
      found.rates.push((events * 1000) / (performance.now() - startMs));
      found.peaksMb.push(peakKb / 1024);
    }
    return found;
  }

  const small = await replayAfter(turns, 1);
  const large = await replayAfter((GROWTH - 1) * turns, bench.rounds);
  await onedoor.stop();
  const ratio = ratioOf(`to a log ${GROWTH} times smaller`, large.peaksMb, small.peaksMb);
  const what = `\`replay\` of ${large.events.toLocaleString('en')} events`;
  return [
    { what, samples: large.rates, unit: 'events/s', target: { atLeast: 50_000 } },
    { what: `${what}: peak memory`, samples: large.peaksMb, unit: 'MB', ratio, target: { atMost: 1.25 } },
  ];
};
