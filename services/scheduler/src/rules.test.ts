import { Draft, decideBatch } from '@onedoor/log';
import { expect, test } from 'vitest';
import { schedulerRules } from './rules.ts';

const ANN = { kind: 'person', email: 'ann@example.com' };
const at = (time) => Date.parse(`2027-05-${time}Z`);
const HERE = { platform: 'slack', room: 'C1' };
const BOB_IN_CHAT = {
  ...{ kind: 'asker', runId: 'run_1', agentId: 'atlas', conversation: 'c', person: 'bob@example.com' },
  ...{ private: false, insider: true, to: { ...HERE, thread: '1.0' } },
};

/** The rules on a clock of the test's own. */
function scheduler(start) {
  const draft = new Draft(() => null);
  const events = [];
  let [nowMs, commits] = [at(start), 0];
  const take = (input) => {
    const entry = { envelope: { replyTo: 'test' }, input };
    const decided = decideBatch(schedulerRules, [entry], { id: `c${commits++}`, nowMs }, draft);
    if (decided.failure) throw decided.failure.error;
    events.push(...decided.eventsAsJson.map((json) => JSON.parse(json)));
    return decided.replies[0].outcome;
  };
  const all = () => [...draft.changes.values()].filter(({ row }) => row);
  const it = {
    hear: (event) => take({ kind: 'event', from: 'coordinator', event }),
    send: (type, rest) => take({ kind: 'command', command: { type, by: ANN, automationId: 'a', ...rest } }),
    put: (schedule, rest) =>
      it.send('automation.put', { agentId: 'atlas', plan: { schedule, to: [HERE] }, work: { task: 'v1' }, ...rest }),
    rows: (name) => all().flatMap(({ table, row }) => (table.name === name ? [row] : [])),
    fires: () =>
      it.rows('fires').map((fire) => [fire.scheduledAtMs, fire.status, ...(fire.missed ? [fire.missed] : [])]),
    tasks: () => events.filter(({ type }) => type === 'job.requested').map(({ content }) => content.task),
    posts: () => events.filter(({ type }) => /(delivery|post).requested/.test(type)).map(({ content }) => content.text),
    /** Jumps to a time, as after a downtime, and takes the timers that are due. */
    wake(time) {
      nowMs = at(time);
      const due = () => all().find(({ table, row }) => table.dueAtMs?.(row) <= nowMs);
      for (let row = due(); row; row = due()) take({ kind: 'due', table: row.table.name, key: row.key });
    },
    endJobs(status, content) {
      for (const { request } of it.rows('jobs'))
        it.hear({ type: 'job.ended', jobId: request.jobId, runId: 'run_2', sessionId: 's', status, content });
    },
  };
  const watches = { perPerson: 2, minIntervalMs: 60_000, maxLifetimeMs: 86_400_000 };
  it.hear({
    type: 'settings.changed',
    settings: { admins: [], runsPerPersonPerMinute: 1, platforms: ['slack'], watches },
  });
  it.hear({ type: 'agent.defined', agent: { agentId: 'atlas', name: 'Atlas', owner: ANN.email } });
  return it;
}

function enabled(cron, start) {
  const it = scheduler(start);
  it.put({ cron, timezone: 'UTC' });
  it.send('automation.switch', { enabled: true });
  return it;
}

test('a fire that fell in a downtime runs once, under its scheduled time', () => {
  const it = enabled('0 9 * * *', '03T08:59:50');
  it.wake('03T09:01:00');
  it.wake('03T09:02:00');
  expect(it.fires()).toEqual([[at('03T09:00'), 'running']]);
  expect(it.tasks()).toEqual(['v1']);
});

test('after ten hours down there is one catch-up run, and the rest are recorded as missed', () => {
  const it = enabled('0 * * * *', '03T00:30');
  it.wake('03T10:30');
  expect(it.fires()).toEqual([
    [at('03T01:00'), 'missed', 9],
    [at('03T10:00'), 'running'],
  ]);
  expect(it.tasks()).toHaveLength(1);
  expect(it.rows('automations')[0].nextAtMs).toBe(at('03T11:00'));
});

test('a fire has the latest task, and none comes once it is disabled', () => {
  const it = enabled('0 6 * * *', '03T05:00');
  it.put({ cron: '0 6 * * *', timezone: 'UTC' }, { work: { task: 'v2' } });
  it.wake('03T06:00');
  it.endJobs('completed', { response: 'Done.' });
  it.send('automation.switch', { enabled: false });
  it.wake('05T07:00');
  expect(it.tasks()).toEqual(['v2']);
});

test('a fire is skipped while the last still runs, and NO_REPLY posts nothing', () => {
  const it = enabled('0 * * * *', '03T00:30');
  for (const time of ['03T01:00', '03T02:00']) it.wake(time);
  it.endJobs('completed', { response: 'Nothing new.\nNO_REPLY' });
  it.wake('03T03:00');
  expect(it.fires().map(([, status]) => status)).toEqual(['completed', 'skipped', 'running']);
  expect(it.posts()).toEqual([]);
});

test('a single time fires once, and cannot be set or enabled once it has passed', () => {
  const it = scheduler('03T00:00');
  it.put({ atMs: at('03T01:00') });
  it.send('automation.switch', { enabled: true });
  for (const time of ['03T02:00', '04T02:00']) it.wake(time);
  expect(it.fires()).toEqual([[at('03T01:00'), 'running']]);
  it.send('automation.switch', { enabled: false });
  expect(it.send('automation.switch', { enabled: true }).refused).toBe('conflict');
  expect(it.put({ atMs: at('03T01:00') }).refused).toBe('invalid');
});

test('an answer goes where its fire was meant to, whatever is edited meanwhile', () => {
  const it = scheduler('03T00:00');
  const schedule = { everyMs: 3600_000 };
  it.put(schedule, { plan: { schedule, to: [{ platform: 'slack', room: `mailto:${ANN.email}` }] } });
  it.send('automation.run');
  expect(it.rows('jobs')[0].request.private).toBe(true);
  it.put(schedule);
  it.endJobs('completed', { response: 'From private memory.' });
  expect([it.posts(), it.rows('posts')]).toEqual([['From private memory.'], []]);
});

test('one that was enabled by hand stops when it leaves the file, and comes back disabled', () => {
  const it = scheduler('03T00:00');
  const automation = { agentId: 'atlas', plan: { schedule: { everyMs: 1000 }, to: [HERE] }, work: {}, enabled: false };
  const configure = (change) => it.hear({ type: 'automation.configured', automationId: 'a', ...change });
  configure({ automation });
  it.send('automation.switch', { enabled: true });
  expect(it.rows('automations')[0].nextAtMs).toBe(at('03T00:00:01'));
  configure({});
  it.wake('03T01:00');
  configure({ automation });
  it.wake('03T02:00');
  expect(it.fires()).toEqual([]);
});

test("an edit over the file runs with its editor's rights, outlasts the file's changes, and is reverted", () => {
  const it = scheduler('03T00:00');
  const configure = (task) => {
    const plan = { schedule: { cron: '0 9 * * *', timezone: 'UTC' }, to: [HERE] };
    const automation = task && { agentId: 'atlas', plan, work: { task }, enabled: true };
    it.hear({ type: 'automation.configured', automationId: 'a', automation });
  };
  const sixOClock = { cron: '0 6 * * *', timezone: 'UTC' };
  configure('file 1');
  expect(it.put(sixOClock, { by: { kind: 'person', email: 'bob@example.com' } }).refused).toBe('not_found');
  it.put(sixOClock);
  configure('file 2');
  it.wake('03T06:00');
  expect(it.rows('jobs')[0].request.as).toEqual(ANN);
  expect(it.rows('automations')[0]).toMatchObject({ edited: true, author: ANN.email, postsAs: ANN.email });
  it.endJobs('completed', {});
  it.send('automation.switch');
  it.wake('03T09:00');
  expect(it.rows('jobs')[0].request.as).toEqual({ kind: 'operator' });
  expect(it.tasks()).toEqual(['v1', 'file 2']);

  it.put(sixOClock);
  for (const task of [undefined, 'file 3']) configure(task);
  expect(it.rows('automations')[0]).toMatchObject({ task: 'file 3', author: 'operator' });
});

function withWorkflow(trigger) {
  const it = scheduler('03T00:00');
  const configure = (enabled) =>
    it.hear({
      type: 'workflow.configured',
      workflowId: 'w',
      workflow: { owner: ANN.email, enabled, trigger, steps: [] },
    });
  const turn = (enabled) => it.hear({ type: 'workflow.switched', workflowId: 'w', enabled, person: ANN.email });
  return { ...it, configure, turn };
}

test("a workflow's switch over the file starts and stops its schedule, and only its owner runs it now", () => {
  const it = withWorkflow({ kind: 'schedule', schedule: { cron: '0 * * * *', timezone: 'UTC' } });
  it.configure(false);
  it.turn(true);
  it.wake('03T01:00');
  it.turn(false);
  it.configure(true);
  it.wake('03T02:30');
  const run = (caller) => it.send('workflow.run', { workflowId: 'w', caller });
  expect(run({ kind: 'person', email: 'bob@example.com' }).refused).toBe('not_found');
  run(ANN);
  it.turn(undefined);
  it.wake('03T03:00');
  const times = it.rows('executions').map(({ trigger }) => Date.parse(trigger.scheduled_at));
  expect(times).toEqual(['03T01:00', '03T02:30', '03T03:00'].map(at));
});

test("a workflow's switch over the file starts and stops its webhook", () => {
  const it = withWorkflow({ kind: 'webhook' });
  const hook = () => it.send('workflow.hook', { workflowId: 'w', id: '1', body: {} }).refused;
  it.configure(false);
  it.turn(true);
  expect(hook()).toBeUndefined();
  it.turn(false);
  it.configure(true);
  expect(hook()).toBe('disabled');
  expect(it.send('workflow.run', { workflowId: 'w', caller: ANN }).refused).toBe('conflict');
});

test("a type's automation reaches each of its agents at a time of its own, and follows the type", () => {
  const it = scheduler('03T00:00');
  const define = (digest, automations) => {
    it.hear({ type: 'definition.recorded', digest, definition: { automations } });
    it.hear({ type: 'type.defined', typeId: 'shop', definition: digest });
    it.wake('03T00:00');
  };
  const plan = { schedule: { cron: '0 9 * * *', timezone: 'UTC' }, to: ['room'] };
  const sweep = { plan, work: { task: 'Sweep.' }, enabled: true, spreadMs: 300_000 };
  define('d1', { sweep });
  for (let index = 0; index < 250; index++)
    it.hear({ type: 'agent.defined', agent: { agentId: `s${index}`, name: 'S', owner: ANN.email, agentType: 'shop' } });
  const minutes = it.rows('automations').map(({ nextAtMs }) => Math.floor((nextAtMs - at('03T09:00')) / 60_000));
  expect([minutes.length, new Set(minutes)]).toEqual([250, new Set([0, 1, 2, 3, 4])]);

  define('d2', { tidy: { ...sweep, work: { task: 'Tidy.' } } });
  it.hear({ type: 'agent.retired', agentId: 's0' });
  it.wake('03T09:05');
  expect(it.tasks()).toEqual(Array(249).fill('Tidy.'));
});

test('in a chat nobody enables, and an outsider names no other place', () => {
  const it = scheduler('03T00:00');
  const schedule = { everyMs: 3600_000 };
  expect(it.put({ everyMs: 1000 }, { by: BOB_IN_CHAT }).refused).toBe('invalid');
  const elsewhere = { plan: { schedule, to: [{ platform: 'slack', room: '#board' }] } };
  expect(it.put(schedule, { by: { ...BOB_IN_CHAT, insider: false }, ...elsewhere }).refused).toBe('forbidden');
  expect(it.put(schedule, { by: { ...BOB_IN_CHAT, desk: true } }).refused).toBe('not_found');
  expect(it.put(schedule, { by: BOB_IN_CHAT })).toEqual({ result: { created: true } });
  for (const type of ['automation.switch', 'automation.run'])
    expect(it.send(type, { by: BOB_IN_CHAT, enabled: true }).refused).toBe('forbidden');
});

const watch = (it, rest) => it.send('watch.set', { by: BOB_IN_CHAT, condition: 'It is green.', ...rest });

test('watches are limited in number, rate and lifetime', () => {
  const it = scheduler('03T00:00');
  expect(watch(it, { everyMs: 1000 }).message).toMatch(/every 1m at most/);
  expect(watch(it, { lifetimeMs: 2 * 86_400_000 }).message).toMatch(/lasts 1d at most/);
  const [first] = [watch(it), watch(it)];
  expect(watch(it).refused).toBe('limit_reached');
  it.send('watch.cancel', { by: BOB_IN_CHAT, watchId: first.result.watchId });
  expect(watch(it)).toHaveProperty('result');
});

test('a watch that is cancelled during its check does not go on, though the condition holds', () => {
  const it = scheduler('03T00:00');
  const { watchId } = watch(it).result;
  it.wake('03T00:05');
  it.send('watch.cancel', { watchId });
  it.endJobs('completed', { response: 'CONDITION_MET' });
  expect([it.tasks().length, it.posts()]).toEqual([1, []]);
});

test('only the last line of a check is its verdict', () => {
  const it = scheduler('03T00:00');
  watch(it);
  for (const [time, response] of [
    ['03T00:05', 'I cannot say CONDITION_MET'],
    ['03T00:10', 'CONDITION_MET\nwould be wrong.\nNOT_YET'],
    ['03T00:15', 'Green.\n\n**CONDITION_MET**\n'],
  ]) {
    expect(it.rows('watches')[0].status).toBe('active');
    it.wake(time);
    it.endJobs('completed', { response });
  }
  expect(it.rows('watches')[0]).toMatchObject({ status: 'met', checks: 3 });
});

test('a watch whose checks keep failing ends, and says why', () => {
  const it = scheduler('03T00:00');
  watch(it);
  for (let hour = 1; hour <= 7; hour++) {
    it.wake(`03T0${hour}:00`);
    it.endJobs('failed', { error: 'The key is wrong.' });
  }
  expect(it.tasks()).toHaveLength(5);
  expect(it.posts()).toEqual([expect.stringMatching(/stopped watching.*It is green.*The key is wrong/s)]);
});

test('an edit keeps a destination in the workspace in which it was asked for', () => {
  const it = scheduler('03T00:00');
  const [schedule, there] = [
    { cron: '0 9 * * *', timezone: 'UTC' },
    { ...HERE, workspace: 'T2' },
  ];
  it.put(schedule, { by: BOB_IN_CHAT, plan: { schedule, to: [there] } });
  it.put(schedule, { work: { task: 'v2' } });
  expect(it.rows('automations')).toMatchObject([{ task: 'v2', to: [there] }]);
});
