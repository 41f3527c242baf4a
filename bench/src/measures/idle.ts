import { setTimeout as sleep } from 'node:timers/promises';
import type { Measure } from '../bench.ts';
import { IN_FLIGHT, keepInFlight, times } from '../load.ts';
import { logBytes, queryNumber } from '../systems/stores.ts';
import { CAN_READ_USAGE, type CpuPercent, cpuPercent, residentMb } from '../systems/usage.ts';

/** V8 tidies up for some seconds after a start, once. */
const SETTLE_MS = 10_000;
/** CPU time is counted in hundredths of a second, so this shows 0.1%. */
const WINDOW_MS = 10_000;

/** `up` is started again on the data that some load left, and then left alone. */
export const idle: Measure = async (bench) => {
  if (!CAN_READ_USAGE) return [];
  const turns = bench.quick ? 500 : 5000;
  const onedoor = await bench.freshOnedoor('idle');
  await keepInFlight(onedoor.slack.turn, IN_FLIGHT, times(turns));
  // Or Postgres would tidy up after that load during the measure.
  await queryNumber(onedoor, 'vacuum analyze');
  await onedoor.stop();
  await onedoor.up();
  await sleep(SETTLE_MS);

  const { pid } = await onedoor.stores();
  const bytesBefore = await logBytes(onedoor, { withCommands: true });
  const [percents, memory]: [CpuPercent[], number[]] = [[], []];
  for (let round = 0; round < bench.rounds; round++) {
    percents.push(await cpuPercent(pid, WINDOW_MS));
    memory.push(residentMb(pid));
  }
  const grownBytes = (await logBytes(onedoor, { withCommands: true })) - bytesBefore;
  await onedoor.slack.turn();
  await onedoor.stop();

  const [what, unit] = [`At rest, with ${turns.toLocaleString('en')} runs stored`, '% of a core'];
  const seconds = (bench.rounds * WINDOW_MS) / 1000;
  return [
    {
      what: `${what}: CPU of the Node processes`,
      samples: percents.map(({ node }) => node),
      unit,
      target: { atMost: 1 },
    },
    { what: `${what}: CPU of NATS and Postgres`, samples: percents.map(({ servers }) => servers), unit },
    { what: `${what}: memory of the Node processes`, samples: memory, unit: 'MB', target: { atMost: 300 } },
    { what: `${what}: the log's growth in ${seconds} s`, samples: [grownBytes], unit: 'bytes', target: { atMost: 0 } },
  ];
};
