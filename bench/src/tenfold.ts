import type { Bench } from './bench.ts';
import { type Row, ratioOf } from './report.ts';
import { interleave } from './rounds.ts';
import { type Exchange, timeToReply } from './slack/driver.ts';
import { CAN_READ_USAGE, forgetPeaks, peakMb, residentMb } from './systems/usage.ts';

const GROWTH = 10;
/** Halfway, as a ratio, to growth by the square. The smaller input partly fits in memory that a process has spare. */
const MAX_MEMORY_GROWTH = 30;
/** Enough to load all the code that the route needs. */
const WARM_UP_BYTES = 1000;

export interface Tenfold {
  name: string;
  agent: string;
  exchangeOf(bytes: number): Exchange;
  bytes: number;
  titles: { large: string; small: string; slack: string };
}

/** Time and memory should grow in step with the bytes, through Slack and the API. */
export async function tenfold(bench: Bench, { name, agent, exchangeOf, bytes, titles }: Tenfold): Promise<Row[]> {
  const onedoor = await bench.freshOnedoor(name, agent);
  const sizes = [bytes / GROWTH, bytes] as const;
  const routes = {
    [titles.slack]: (exchange: Exchange) => timeToReply(onedoor.slack.mention(exchange)),
    'through the API': await onedoor.api(),
  };

  const rows: Row[] = [];
  for (const [route, ask] of Object.entries(routes)) {
    const addRow = (
      what: string,
      unit: string,
      atMost: number,
      [small, samples]: readonly [number[], number[]],
    ): void => {
      const ratio = ratioOf(`to ${titles.small}`, samples, small);
      rows.push({ what: `${titles.large} ${route}${what}`, samples, unit, ratio, target: { atMost } });
    };
    // On new processes, since one that has handled a large input keeps the memory, and would seem to need none.
    async function addedMb(size: number): Promise<number> {
      await onedoor.stop();
      await onedoor.up();
      await ask(exchangeOf(WARM_UP_BYTES));
      const { pid } = await onedoor.stores();
      forgetPeaks(pid);
      const beforeMb = residentMb(pid);
      await ask(exchangeOf(size));
      return peakMb(pid) - beforeMb;
    }
    if (CAN_READ_USAGE)
      addRow(': what it adds to peak memory', 'MB', MAX_MEMORY_GROWTH, await interleave(1, sizes, addedMb));
    const timeOf = (size: number): Promise<number> => ask(exchangeOf(size));
    await interleave(1, sizes, timeOf);
    addRow('', 'ms', GROWTH, await interleave(bench.rounds, sizes, timeOf));
  }
  await onedoor.stop();
  return rows;
}
