import { setTimeout as sleep } from 'node:timers/promises';
import { call } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { KILLS_OF_EACH, SEED } from './support/chaos.ts';
import { shareModel } from './support/coworkers.ts';
import { ANN, startOnedoor } from './support/onedoor.ts';
import { seededRandom } from './support/random.ts';
import { serve, serveAll } from './support/services.ts';

const AUTOMATIONS = 10;
const WATCHES = 12;
const model = await shareModel();

const configWith = (task, enabled) => ({
  agents: { echo: { owner: ANN, module: './echo.mjs' }, atlas: { owner: ANN, model: model.settings(), default: true } },
  automations: Object.fromEntries(
    Array.from({ length: AUTOMATIONS }, (_, index) => [
      `a${index}`,
      { agent: 'echo', cron: '* * * * * *', task, to: { slack: index % 2 ? 'C1' : '#general' }, enabled },
    ]),
  ),
  watches: { perPerson: WATCHES, minInterval: '100ms' },
});

test(`with two schedulers, each fire and each watch is answered once, whatever is killed (seed ${SEED})`, {
  timeout: 180_000 * KILLS_OF_EACH,
}, async () => {
  const random = seededRandom(SEED * 7919);
  const onedoor = await startOnedoor({
    start: false,
    servers: 'own',
    config: configWith('v1', false),
    files: { 'echo.mjs': "export default async ({ text, runId }) => text + ' ' + runId;" },
    slack: { echoes: false },
  });
  const apply = async (...settings) => {
    await onedoor.configure(configWith(...settings));
    expect((await onedoor.cli(['apply'])).code).toBe(0);
  };
  const schedulers = [await serve(onedoor, 'scheduler'), await serve(onedoor, 'scheduler')];
  const { coordinator, runner } = await serveAll(onedoor);
  await apply('v2', true);

  // The conditions come true a few at a time, just before each kill.
  let holding = 0;
  model.script = ({ text, round }) => {
    const [, number] = /number (\d+)/.exec(text);
    if (text.includes('now holds')) return `${number} holds`;
    if (text.includes('CONDITION_MET')) return Number(number) < holding ? 'CONDITION_MET' : 'NOT_YET';
    return round ? 'Watching.' : call('set_watch', { condition: `number ${number}`, every: '700ms' });
  };
  const threads = await Promise.all(Array.from({ length: WATCHES }, (_, index) => onedoor.mention(`number ${index}`)));
  await Promise.all(threads.map((threadTs) => onedoor.replies(threadTs)));

  const restart = async (service) => {
    await service.process.stop('SIGKILL');
    service.start();
  };
  const leader = () =>
    waitFor(async () => {
      const states = await Promise.all(schedulers.map((service) => service.state().catch(() => '')));
      return schedulers[states.indexOf('leading')];
    });
  const victims = Array.from({ length: KILLS_OF_EACH }, () => [
    ...Array(2).fill(async () => restart(await leader())),
    ...[coordinator, runner].map((service) => () => restart(service)),
    async () => process.kill(await waitFor(() => onedoor.postgres.pid), 'SIGKILL'),
  ])
    .flat()
    .map((victim) => ({ victim, order: random() }))
    .sort((a, b) => a.order - b.order);
  const fired = async () => (await onedoor.query('select 1 from fires')).length;
  for (const { victim } of victims) {
    const before = await waitFor(fired);
    holding += WATCHES / victims.length;
    // The kill comes while the runs of a fresh round of fires are under way.
    await waitFor(async () => (await fired()) > before);
    await sleep(random() * 80);
    await victim();
  }

  await Promise.all(threads.map((threadTs) => onedoor.replies(threadTs, 2)));
  await apply('v2', false);
  const open =
    'select 1 from automations where due_at_ms is not null union select 1 from jobs union select 1 from posts';
  await waitFor(async () => (await onedoor.query(open)).length === 0);
  await onedoor.settle();

  expect(await Promise.all(threads.map((threadTs) => onedoor.replies(threadTs)))).toEqual(
    threads.map((_, index) => ['Watching.', `${index} holds`]),
  );
  const fires = (await onedoor.events('fire.recorded')).map(({ fire }) => fire);
  for (let index = 0; index < AUTOMATIONS; index++) {
    // Every second is accounted for, once: as run, skipped or missed.
    const seconds = fires
      .filter(({ automationId }) => automationId === `a${index}`)
      .flatMap(({ scheduledAtMs, missed = 1 }) => Array.from({ length: missed }, (_, n) => scheduledAtMs / 1000 + n));
    expect(seconds.length).toBeGreaterThanOrEqual(victims.length);
    expect(seconds).toEqual(seconds.map((_, n) => seconds[0] + n));
  }
  const runs = (await onedoor.rows('runs')).filter(({ agentId }) => agentId === 'echo');
  const started = fires.filter(({ status }) => status === 'running');
  expect(runs.map(({ job }) => job.jobId).sort()).toEqual(started.map(({ fireId }) => fireId).sort());
  expect(
    onedoor.slack
      .replies('C1')
      .map(({ text }) => text)
      .sort(),
  ).toEqual(runs.map(({ runId }) => `v2 ${runId}`).sort());
});
