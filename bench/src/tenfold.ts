import type { Bench } from './bench.ts';
import { type Row, ratioOf } from './report.ts';
import { interleave } from './rounds.ts';
import { type Exchange, timeToReply } from './slack/driver.ts';
import { CAN_READ_USAGE, forgetPeaks, peakMb, residentMb } from './systems/usage.ts';

const GROWTH = 10;
/** For twice the bytes. Growth by the square would give 4. */
const MAX_MEMORY_GROWTH = 2.5;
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
    const what = `${titles.large} ${route}`;
    if (CAN_READ_USAGE) {
      // Against half, since a tenth would fit in the memory that a process has spare.
      const [half, samples] = await interleave(bench.rounds, [bytes / 2, bytes], addedMb);
      const ratio = ratioOf('to half the size', samples, half);
      const target = { atMost: MAX_MEMORY_GROWTH };
      rows.push({ what: `${what}: what it adds to peak memory`, samples, unit: 'MB', ratio, target });
    }
    const timeOf = (size: number): Promise<number> => ask(exchangeOf(size));
    await interleave(1, sizes, timeOf);
    const [small, samples] = await interleave(bench.rounds, sizes, timeOf);
    const ratio = ratioOf(`to ${titles.small}`, samples, small);
    rows.push({ what, samples, unit: 'ms', ratio, target: { atMost: GROWTH } });
  }
  await onedoor.stop();
  return rows;
}
