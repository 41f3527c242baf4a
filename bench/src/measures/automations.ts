import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SchedulerCommand } from '@onedoor/contracts';
import { connectLog } from '@onedoor/log';
import { createLogger } from '@onedoor/telemetry';
import type { Measure } from '../bench.ts';
import { elapsedMs, keepInFlight, times } from '../load.ts';
import { median } from '../rounds.ts';
import type { Onedoor } from '../systems/onedoor.ts';
import { queryNumber, untilRows } from '../systems/stores.ts';
import { CAN_READ_USAGE, cpuPercent } from '../systems/usage.ts';
import { PATIENCE_MS } from '../until.ts';

const QUIET_AGENT = "export default async () => 'NO_REPLY';";
const by = { kind: 'operator' } as const;

/** Creates and enables automations, or changes their cron lines. */
async function schedule(onedoor: Onedoor, count: number, cronOf: (index: number) => string): Promise<void> {
  const { natsUrl: url } = await onedoor.stores();
  const log = await connectLog({ url, rootKey: undefined, logger: createLogger('terminal'), patienceMs: 0 });
  const submit = async (body: SchedulerCommand): Promise<void> => {
    const outcome = await log.commands.submit(
      'scheduler',
      { key: randomUUID(), body },
      AbortSignal.timeout(PATIENCE_MS),
    );
    if ('refused' in outcome) throw new Error(outcome.message);
  };
  let made = 0;
  const one = async (): Promise<void> => {
    const automationId = `a${made}`;
    const plan = { schedule: { cron: cronOf(made++), timezone: 'Asia/Tokyo' }, to: ['owner' as const] };
    await Promise.all([
      submit({ type: 'automation.put', by, automationId, agentId: 'bench', plan, work: { task: 'Report.' } }),
      submit({ type: 'automation.switch', by, automationId, enabled: true }),
    ]);
  };
  await keepInFlight(() => elapsedMs(one), 250, times(count)).finally(log.close);
}

function dailyAt(atMs: number): string {
  const clock = new Date(atMs).toLocaleTimeString('en-GB', { timeZone: 'Asia/Tokyo' });
  return `${clock.split(':').map(Number).reverse().join(' ')} * * *`;
}

/** Spread over an hour that is half a day away. */
function farOff(): (index: number) => string {
  const lines = Array.from({ length: 3600 }, (_, second) => dailyAt(Date.now() + 12 * 3600_000 + second * 1000));
  return (index) => lines[index % lines.length] ?? '';
}

/** Their runs start while the rest are still being recorded, on the same cores. */
export const dueAutomations: Measure = async (bench) => {
  const count = bench.quick ? 500 : 10_000;
  const onedoor = await bench.freshOnedoor('due-automations', QUIET_AGENT);
  // The first pass shows how far ahead the second must aim.
  const passMs = await elapsedMs(() => schedule(onedoor, count, farOff()));
  const dueAtMs = Math.ceil((Date.now() + 2 * passMs + 1000) / 1000) * 1000;
  const cron = dailyAt(dueAtMs);
  await schedule(onedoor, count, () => cron);
  if (Date.now() >= dueAtMs) throw new Error('The automations were not all set before their time.');

  await sleep(dueAtMs - Date.now());
  await untilRows(onedoor, count, 'fires');
  const recordedMs = Date.now() - dueAtMs;
  await untilRows(onedoor, 0, 'jobs');
  const finishedMs = Date.now() - dueAtMs;
  await untilRows(onedoor, count, "fires where data->>'status' = 'completed'");
  await untilRows(onedoor, count, 'runs');
  await onedoor.stop();
  const what = `${count.toLocaleString('en')} automations due in one second`;
  return [
    { what: `${what}: all recorded as fired`, samples: [recordedMs], unit: 'ms', target: { atMost: 5000 } },
    { what: `${what}: all run, once each`, samples: [finishedMs], unit: 'ms' },
  ];
};

/** Of `up` with its workers, NATS and Postgres, less what they use with no automations. */
export const idleAutomations: Measure = async (bench) => {
  if (!CAN_READ_USAGE) return [];
  const count = bench.quick ? 1000 : 100_000;
  const [empty, full] = [await bench.freshOnedoor('no-automations'), await bench.freshOnedoor('idle-automations')];
  await schedule(full, count, farOff());
  await untilRows(full, count, 'automations where due_at_ms is not null');
  // Or Postgres would tidy up after the set-up during the measure.
  await queryNumber(full, 'vacuum analyze');
  await queryNumber(full, 'checkpoint');

  const [baseline, loaded]: [number[], number[]] = [[], []];
  const pids = [(await empty.stores()).pid, (await full.stores()).pid];
  for (let round = 0; round < bench.rounds; round++) {
    const percents = await Promise.all(pids.map((pid) => cpuPercent(pid, 3 * bench.roundMs)));
    const [without = 0, withThem = 0] = percents.map(({ node, servers }) => node + servers);
    baseline.push(without);
    loaded.push(withThem);
  }
  await Promise.all([empty.stop(), full.stop()]);
  const samples = loaded.map((percent) => Math.max(0, percent - median(baseline)));
  return [
    {
      what: `CPU that ${count.toLocaleString('en')} idle automations add`,
      samples,
      unit: '% of a core',
      target: { atMost: 1 },
    },
  ];
};
