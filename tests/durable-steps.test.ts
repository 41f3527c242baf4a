import { call, gate, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { beforeAll, expect, test } from 'vitest';
import { decide, executed, executionsOf, shareModel, TOOLS } from './support/coworkers.ts';
import { ANN, shareOnedoor } from './support/onedoor.ts';

const STEPPER = `import { type Turn, StepError } from 'onedoor/agent';
import { note, opened } from './tools.ts';

export default async function ({ text, runId, step, approve, ask, mode, plan }: Turn) {
  const work = (what: string) => () => (note(runId, what), new Date(0));
  if (text === 'nest') return step('outer', () => approve('inner').then(String));
  if (text === 'retry') {
    await step('first', work('first'));
    return step('flaky', () => (work('flaky')(), Promise.reject(new Error('Not today'))));
  }
  if (text === 'consult') return \`\${await approve('send', { to: 'all' })} \${await ask('When?')}\`;
  if (text === 'plan') return step('write', work('write')).then(() => \`Did: \${plan}\`, () => \`A plan, in \${mode} mode.\`);
  const dates = [await step('same', work('one')), await step('same', work('two'))];
  const charged = await step('charge', () => (work('charge')(), opened(runId))).catch((error) => error);
  return \`\${typeof dates[0]} \${charged instanceof StepError && charged.outcome}\`;
}`;

const model = await shareModel();
const shared = shareOnedoor({
  start: false,
  files: { 'tools.ts': TOOLS, 'stepper.ts': STEPPER },
  secrets: [model.apiKey],
  config: {
    agents: {
      atlas: { owner: ANN, model: model.settings(), tools: './tools.ts', approvals: { change: false, put: false } },
      stepper: { owner: ANN, module: './stepper.ts' },
    },
  },
});

let runner: ReturnType<typeof shared.current.spawn>;
const startRunner = () => (runner = shared.current.spawn(['serve', 'runner']));
beforeAll(async () => {
  const { spawn, port, cli } = shared.current;
  const services = [spawn(['serve', 'coordinator']), spawn(['serve', 'web', '--port', String(port)]), startRunner()];
  await waitFor(() => services.every(({ stdout, stderr }) => (stdout + stderr).includes('"started"')));
  expect((await cli(['apply'])).code).toBe(0);
});

const start = (agent, message, more) => shared.current.run({ agent, message, wait: false, ...more });
const completed = ({ run_id }) => shared.current.runWhen(run_id, 'completed');
const ran = ({ run_id }) => executed(shared.current, run_id);
const requestsOf = (message) => model.requests.filter(({ text }) => text.endsWith(message));

/** Brings four runs to where a crash hurts, has `crash` happen, and expects each to finish from its record. */
async function survives(crash) {
  const { write, rows } = shared.current;
  const crashed = gate();
  const threeTools = inRounds(...['1', '2', '3'].map((what) => call('change', { what })));
  model.script = async (request) => {
    const tool = request.text.split(' ').at(-1);
    if (tool !== 'three') return inRounds(call(tool, { what: 'slowly', slow: true }))(request);
    if (request.round === 2) await crashed.opened;
    return threeTools(request);
  };
  const runs = await Promise.all([
    ...['three', 'change', 'put'].map((text) => start('atlas', text)),
    start('stepper', 'go'),
  ]);
  const [between, unsafe, idempotent, module] = runs;
  await waitFor(async () => requestsOf('three').length === 3 && (await Promise.all(runs.map(ran))).flat().length === 7);

  await crash((await executionsOf(shared.current, between.run_id))[0].pid);
  await waitFor(
    async () =>
      (await rows('runs')).filter(({ runId, losses }) => losses > 0 && runs.some(({ run_id }) => run_id === runId))
        .length === 4,
  );
  crashed.open();
  await Promise.all(runs.map(({ run_id }) => write(`open-${run_id}`, '')));

  // Only the model call that was cut short is made again.
  expect(await completed(between)).toMatchObject({
    response: 'change did 1\nchange did 2\nchange did 3',
    usage: { input_tokens: 400 },
  });
  expect(requestsOf('three').map(({ round }) => round)).toEqual([0, 1, 2, 2, 3]);
  expect(await ran(between)).toEqual(['change 1', 'change 2', 'change 3']);

  expect((await completed(unsafe)).response).toMatch(/^Outcome unknown/);
  expect(await ran(unsafe)).toEqual(['change slowly']);
  expect((await completed(idempotent)).response).toBe('put did slowly');
  expect(await ran(idempotent)).toEqual(['put slowly', 'put slowly']);
  expect((await completed(module)).response).toBe('string unknown');
  expect(await ran(module)).toEqual(['one', 'two', 'charge']);
}

test('a run whose worker is killed repeats no finished step, and no unfinished one that is not idempotent', () =>
  survives((workerPid) => process.kill(workerPid, 'SIGKILL')));

test('the same holds when the whole runner is killed, and a wait meanwhile does not use up a timeout', async () => {
  const { run, runWhen } = shared.current;
  await run({ agent: 'stepper', message: 'consult' });
  // With the code loaded, this is ample to run in, and shorter than it takes to find a runner lost.
  const parked = await run({ agent: 'stepper', message: 'consult', headless: false, timeout: '3s' });
  expect(parked.approvals).toMatchObject([{ kind: 'tool', name: 'send', input: { to: 'all' } }]);
  await survives(() => runner.stop('SIGKILL').then(startRunner));

  await decide(shared.current, parked.approvals[0]);
  await decide(shared.current, (await runWhen(parked.run_id, 'input-required')).approvals[0], { answer: 'Now.' });
  expect((await completed(parked)).response).toBe('true Now.');
});

test("a module's steps follow the rules for headless runs, plans and retries, and cannot be nested", async () => {
  const turn = (message, more) => start('stepper', message, { wait: true, ...more });
  expect((await turn('consult')).response).toBe('false undefined');
  expect((await turn('nest', { headless: false })).error).toContain('cannot be called inside the step "outer"');

  const retried = await turn('retry', { max_retries: 1 });
  expect(retried.error).toBe('Step "flaky": Not today');
  expect(await ran(retried)).toEqual(['first', 'flaky', 'flaky']);

  const planned = await turn('plan', { mode: 'plan', headless: false });
  expect(await ran(planned)).toEqual([]);
  await decide(shared.current, planned.approvals[0]);
  expect((await completed(planned)).response).toBe('Did: A plan, in plan mode.');
  expect(await ran(planned)).toEqual(['write']);
});
