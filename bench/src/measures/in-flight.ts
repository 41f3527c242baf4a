import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Measure } from '../bench.ts';
import { elapsedMs, forEachInFlight, keepInFlight, lasting, times } from '../load.ts';
import { PIECES_PER_SECOND, startModelStandIn } from '../model/stand-in.ts';
import { percentile } from '../rounds.ts';
import { OWNER } from '../systems/onedoor.ts';
import { untilRows } from '../systems/stores.ts';
import { CAN_READ_USAGE, cpuPercentDuring, peakMb } from '../systems/usage.ts';
import { untilCounted } from '../until.ts';

const AGENTS = 100;
const MODEL_AGENTS = 10;
const PAUSE_MS = 50;
const WARM_UP_TURNS = 200;

/** Each held run adds a byte to one file, and goes on when another file appears. */
const AGENT = `import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
async function untilReleased() {
  while (!existsSync(new URL('release', import.meta.url))) await sleep(100);
}
let released;
export default async ({ agent, text }) => {
  if (agent.id !== 'bench') {
    appendFileSync(new URL('held', import.meta.url), '.');
    await (released ??= untilReleased());
  }
  return 'You said: ' + text;
};`;

const agentOf = (run: number): string => `agent${run % AGENTS}`;
const usesModel = (run: number): boolean => run % AGENTS < MODEL_AGENTS;

/**
 * Every run comes from a Slack mention, and so has a status and may have a preview. Nine in ten wait inside their
 * module, and the rest stream from a model. Only the limit on runs per person is raised.
 */
export const inFlight: Measure = async (bench) => {
  if (!CAN_READ_USAGE) return [];
  const runs = bench.quick ? 1000 : 10_000;
  const streaming = (runs * MODEL_AGENTS) / AGENTS;
  const model = await startModelStandIn(bench.scope);
  const byModule = { owner: OWNER, channel: false, module: './agent.mjs' };
  const byModel = { owner: OWNER, channel: false, model: model.settings };
  const busy = Array.from({ length: AGENTS }, (_, run) => [agentOf(run), usesModel(run) ? byModel : byModule]);
  const agents = { bench: { ...byModule, default: true }, ...Object.fromEntries(busy) };
  const onedoor = await bench.freshOnedoor('in-flight', AGENT, { agents });
  const { slack, dir } = onedoor;
  await writeFile(join(dir, 'held'), '');
  await keepInFlight(slack.turn, 1, times(WARM_UP_TURNS));

  const textOf = (run: number): string => `${agentOf(run)} look into case #${run}`;
  const threads = await forEachInFlight(runs, (run) => slack.send(textOf(run)));
  async function untilAllRun(): Promise<void> {
    await untilCounted(runs - streaming, 'runs inside their module', async () => (await stat(join(dir, 'held'))).size);
    await untilCounted(streaming, "the model's open streams", model.openCount);
    await untilRows(onedoor, runs, "runs where status = 'running' and data->>'attempt' = '1'");
  }
  await untilAllRun();
  await untilRows(onedoor, runs, "previews where data->>'status' in ('watching', 'showing')");

  const { pid } = await onedoor.stores();
  const timesMs: number[] = [];
  const cpu = await cpuPercentDuring(pid, async () => {
    for (const more = lasting(bench.rounds * 2 * bench.roundMs); more(); await sleep(PAUSE_MS)) {
      timesMs.push(await slack.turn());
    }
  });
  await untilAllRun();
  const memoryMb = peakMb(pid);

  // The model first, so that its time shows how far behind the streams Onedoor was.
  const written = model.finish();
  const expect = (run: number, answer: string): Promise<number> => onedoor.replies.expect(threads[run] ?? '', answer);
  const behindMs = await elapsedMs(() => Promise.all([...written].map(([run, answer]) => expect(run, answer))));
  const held = threads.flatMap((_, run) => (usesModel(run) ? [] : expect(run, `You said: ${textOf(run)}`)));
  await Promise.all([...held, writeFile(join(dir, 'release'), '')]);
  await onedoor.stop();

  const what = `${runs.toLocaleString('en')} runs in flight, ${streaming.toLocaleString('en')} streaming ${PIECES_PER_SECOND} pieces a second`;
  const inTime = { unit: 'ms', target: { atMost: 100 } };
  return [
    { what: `${what}: peak memory`, samples: [memoryMb], unit: 'MB', target: { atMost: 1000 } },
    { what: `${what}: a new mention`, samples: timesMs, ...inTime },
    { what: `${what}: a new mention, 95th percentile`, samples: [percentile(timesMs, 95)], ...inTime },
    { what: `${what}: CPU of the Node processes`, samples: [cpu.node], unit: '% of a core' },
    { what: `${what}: from the streams' end to their last reply`, samples: [behindMs], unit: 'ms' },
  ];
};
