import type { Bench, Measure } from '../bench.ts';
import { elapsedMs } from '../load.ts';
import type { Row } from '../report.ts';
import { interleave } from '../rounds.ts';
import type { Onedoor } from '../systems/onedoor.ts';
import { queryNumber } from '../systems/stores.ts';

export async function timeRestarts(bench: Bench, onedoor: Onedoor, stored: string): Promise<Row> {
  const [samples] = await interleave(bench.rounds, [onedoor], async () => {
    await onedoor.stop();
    const readyMs = await elapsedMs(onedoor.up);
    await onedoor.slack.turn();
    return readyMs;
  });
  return { what: `\`up\` to ready, with ${stored}`, samples, unit: 'ms', target: { atMost: 2000 } };
}

/** The data is all that the earlier measures left. */
export const restart: Measure = async (bench) => {
  const onedoor = await bench.onedoor();
  const runs = await queryNumber(onedoor, 'select count(*) from runs');
  return [await timeRestarts(bench, onedoor, `${runs.toLocaleString('en')} runs stored`)];
};
