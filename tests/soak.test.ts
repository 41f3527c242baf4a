import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { startModelSimulator } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, onTestFinished, test } from 'vitest';
import { median } from '../bench/src/rounds.ts';
import { CAN_READ_USAGE, residentMb } from '../bench/src/systems/usage.ts';
import { SEED } from './support/chaos.ts';
import { startGchat } from './support/gchat.ts';
import { ANN, startOnedoor } from './support/onedoor.ts';
import { seededRandom } from './support/random.ts';
import { injectPlatformFaults, killInRounds } from './support/soak-faults.ts';
import {
  configOf,
  FILES,
  kindsOfConversation,
  modelScript,
  PATIENCE_MS,
  SCHEDULE_SECONDS,
  SCHEDULES,
} from './support/soak-load.ts';

// `npm run soak` runs this. SOAK_MINUTES sets its length, and CRASH_SEED its load and faults.
const MINUTES = Number(process.env.SOAK_MINUTES ?? 30);
const DURATION_MS = MINUTES * 60_000;
const CONVERSATIONS_PER_SECOND = 4;
const MAX_MESSAGES = 4;
const MIX = ['slack', 'slack', 'slack', 'model', 'api', 'gchat'];
const KILL_EVERY_MS = Math.min(20_000, DURATION_MS / 20);

/** Memory is told for each of these. The Node processes are killed in the first third, and judged in the second half. */
const PERIODS = 12;
const MAX_GROWTH = 1.1;

async function converse(kinds, random, untilMs) {
  const conversations = [];
  while (Date.now() < untilMs) {
    const kind = MIX[Math.floor(random() * MIX.length)];
    const texts = Array.from(
      { length: Math.ceil(random() * MAX_MESSAGES) },
      (_, index) => `case ${conversations.length}/${index}${random() < 0.1 ? ' slow' : ''}`,
    );
    conversations.push(kinds[kind](texts).then((conversation) => ({ kind, ...conversation })));
    await sleep((random() * 2000) / CONVERSATIONS_PER_SECOND);
  }
  return Promise.all(conversations);
}

/** The median of each period, in MB. */
async function watchMemory(onedoor, startMs) {
  const medians = [];
  for (let period = 1; period <= PERIODS; period++) {
    const samples = [];
    while (Date.now() < startMs + (period * DURATION_MS) / PERIODS) {
      samples.push(await waitFor(() => residentMb(onedoor.process.pid)));
      await sleep(1000);
    }
    medians.push(median(samples));
    const minute = ((period * MINUTES) / PERIODS).toFixed(1);
    console.log(`To minute ${minute}: ${Math.round(medians.at(-1))} MB in the Node processes`);
  }
  return medians;
}

async function expectEachFirePostedOnce(onedoor) {
  for (let n = 0; n < SCHEDULES; n++) {
    await waitFor(async () => (await onedoor.api('PATCH', `/automations/tick${n}`, { enabled: false })).status === 200);
  }
  const unfinished = 'select 1 from jobs union all select 1 from posts where open';
  await waitFor(async () => (await onedoor.query(unfinished)).length === 0, PATIENCE_MS);
  await onedoor.settle();
  // A time is missed while the scheduler is down, and skipped while the fire before it still runs.
  const fires = (await onedoor.rows('fires')).filter(({ status }) => status !== 'missed' && status !== 'skipped');
  expect(fires.filter(({ status }) => status !== 'completed')).toEqual([]);
  expect(fires.length).toBeGreaterThan((SCHEDULES * MINUTES * 60) / SCHEDULE_SECONDS / 4);
  const posted = onedoor.slack.replies('C1').map(({ text }) => text);
  expect(posted.sort()).toEqual(fires.map(({ runId }) => runId).sort());
  return fires.length;
}

test.runIf(CAN_READ_USAGE)(
  `${MINUTES} minutes of mixed load with faults lose nothing, double nothing, and leave memory flat (seed ${SEED})`,
  { timeout: DURATION_MS + 4 * PATIENCE_MS },
  async () => {
    const [forLoad, forKills, forFaults] = [7919, 104_729, 1_299_709].map((prime) => seededRandom(SEED * prime));
    const [model, gchat] = [
      await startModelSimulator(modelScript(forFaults)),
      await startGchat({ ackDeadlineMs: 1000 }),
    ];
    onTestFinished(() => Promise.all([model.close(), gchat.close()]));
    const onedoor = await startOnedoor(
      gchat.into({ servers: 'own', files: FILES, config: configOf(model), slack: { speed: 500, delayedEvents: true } }),
    );
    gchat.reach(onedoor);
    await Promise.all([gchat.subscribed(), onedoor.keyFor(ANN)]);
    injectPlatformFaults(onedoor.slack, gchat, forFaults);

    const startMs = Date.now();
    const untilMs = startMs + DURATION_MS;
    const [conversations, kills, memoryMb] = await Promise.all([
      converse(kindsOfConversation(onedoor, gchat, forFaults), forLoad, untilMs),
      killInRounds(onedoor, forKills, { everyMs: KILL_EVERY_MS, spareNodeFromMs: startMs + DURATION_MS / 3, untilMs }),
      watchMemory(onedoor, startMs),
    ]);

    const wrong = () =>
      conversations
        .map(({ kind, owed, read }) => ({ kind, owed, got: read() }))
        .filter(({ owed, got }) => !isDeepStrictEqual(got, owed));
    // What is still wrong by then is shown below.
    await waitFor(() => wrong().length === 0, PATIENCE_MS).catch(() => {});
    const fires = await expectEachFirePostedOnce(onedoor);
    expect(wrong()).toEqual([]);
    const messages = conversations.flatMap(({ owed }) => owed).length;
    expect(await onedoor.query('select count(*)::int as runs from runs')).toEqual([{ runs: messages + fires }]);

    const faults = [...onedoor.slack.calls, ...gchat.api.calls].filter(({ fault }) => fault).length;
    const growth = median(memoryMb.slice(-2)) / median(memoryMb.slice(PERIODS / 2, PERIODS / 2 + 2));
    console.log({ messages, fires, kills, faults, growth });
    expect(Object.keys(kills).sort()).toEqual(['NATS', 'Postgres', 'up', 'worker']);
    expect(faults).toBeGreaterThan(0);
    expect(growth).toBeLessThan(MAX_GROWTH);
  },
);
