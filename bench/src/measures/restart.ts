import type { Measure } from '../bench.ts';
import { elapsedMs } from '../load.ts';
import { interleave } from '../rounds.ts';
import { queryNumber } from '../systems/stores.ts';

/** The data is all that the earlier measures left. */
export const restart: Measure = async (bench) => {
  const onedoor = await bench.onedoor();
  const runs = await queryNumber(onedoor, 'select count(*) from runs');
  const [samples] = await interleave(bench.rounds, [onedoor], async () => {
    await onedoor.stop();
    const readyMs = await elapsedMs(onedoor.up);
    await onedoor.slack.turn();
    return readyMs;
  });
  const what = `\`up\` to ready, with ${runs.toLocaleString('en')} runs stored`;
  return [{ what, samples, unit: 'ms', target: { atMost: 2000 } }];
};
