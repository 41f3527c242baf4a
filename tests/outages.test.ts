import { join } from 'node:path';
import { startNats, startPostgres } from '@onedoor/servers';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { startGate } from './support/gate.ts';
import { startOnedoor } from './support/onedoor.ts';
import { serve, serveAll } from './support/services.ts';

const readiness = async ({ url }) => {
  const response = await fetch(`${url}/readyz`);
  return { ...(await response.json()), status: response.status };
};

/** The simulator allows Slack's 3 seconds, and would retry. This does not. */
async function mentionOnce({ slack }, text, ts) {
  const event = { type: 'app_mention', channel: 'C1', user: 'UANN', ts, text: `<@UBOT> ${text}` };
  return (await slack.deliver({ type: 'event_callback', event })).status;
}

test('with Postgres down webhooks are acknowledged, with NATS down they get 503, and both are answered afterwards', async () => {
  const onedoor = await startOnedoor({ servers: 'own' });
  const place = { dataDir: join(onedoor.dir, 'servers'), say: () => {} };
  await onedoor.keyFor('ann@example.com');

  await onedoor.postgres.stop();
  await waitFor(async () => (await readiness(onedoor)).status === 503);
  expect(await mentionOnce(onedoor, 'without Postgres', '100.1')).toBe(200);
  expect((await onedoor.api('POST', '/runs', { message: 'hello' })).status).toBe(503);
  Object.assign(onedoor.postgres, { stop: (await startPostgres(place)).stop });
  expect(await onedoor.replies('100.1')).toEqual(['You said: without Postgres']);
  await onedoor.settle();

  process.kill(onedoor.nats.pid, 'SIGSTOP');
  expect(await mentionOnce(onedoor, 'with NATS frozen', '100.2')).toBe(503);
  process.kill(onedoor.nats.pid, 'SIGCONT');
  await onedoor.nats.stop();
  await waitFor(async () => (await readiness(onedoor)).services.coordinator.startsWith('down'));
  expect(await mentionOnce(onedoor, 'without NATS', '100.3')).toBe(503);
  // The server comes back without our consumers, which it kept in memory.
  Object.assign(onedoor.nats, { stop: (await startNats(place)).stop });
  await waitFor(async () => (await mentionOnce(onedoor, 'without NATS', '100.3')) === 200);
  expect(await onedoor.replies('100.3')).toEqual(['You said: without NATS']);
  await waitFor(async () => (await readiness(onedoor)).status === 200);
  expect(onedoor.process.code).toBeUndefined();
});

test('an agent that exits or spins fails alone, while webhooks are acknowledged and other runs are answered', async () => {
  const gate = await startGate();
  const onedoor = await startOnedoor(gate.options);
  await mentionOnce(onedoor, 'hold innocently', '200.1');
  await gate.reached('hold innocently');
  await mentionOnce(onedoor, 'exit', '200.2');
  expect(await onedoor.replies('200.2')).toEqual(["I could not finish this. The agent's process exited with code 3."]);
  await gate.reached('hold innocently', 2);
  gate.release('hold innocently');
  expect(await onedoor.replies('200.1')).toEqual(['hold innocently']);

  await mentionOnce(onedoor, 'spin', '200.3');
  const spinner = await gate.reached('spin');
  expect(await mentionOnce(onedoor, 'meanwhile', '200.4')).toBe(200);
  expect(await onedoor.replies('200.4')).toEqual(['meanwhile']);
  await waitFor(() => onedoor.output.includes('was blocked for'));
  expect(() => process.kill(spinner.pid, 0)).toThrow('ESRCH');
});

test('messages that are running, waiting and arriving during a shutdown are each answered once, in order', async () => {
  const gate = await startGate();
  const onedoor = await startOnedoor(gate.options);
  const threadTs = await onedoor.mention('hold one');
  await onedoor.say('two', { threadTs });
  await gate.reached('hold one');
  onedoor.process.signal('SIGINT');
  await waitFor(async () => (await readiness(onedoor)).services.runner === 'stopping');
  await onedoor.say('three', { threadTs });
  gate.release('hold one');
  expect(await onedoor.process.exited).toBe(0);
  expect(await onedoor.replies(threadTs, 0)).toEqual(['hold one']);

  await onedoor.up();
  await onedoor.settle();
  expect(await onedoor.replies(threadTs)).toEqual(['hold one', 'two', 'three']);
  expect(gate.arrivals).toHaveLength(3);
});

test('two runners share long runs, none twice; and a frozen coordinator that wakes behind its standby writes nothing', async () => {
  const gate = await startGate();
  const onedoor = await startOnedoor({ ...gate.options, start: false });
  const { coordinator } = await serveAll(onedoor);
  const [standby, secondRunner] = [await serve(onedoor, 'coordinator'), await serve(onedoor, 'runner')];
  await Promise.all([standby.becomes('standby'), secondRunner.becomes('up')]);

  const texts = Array.from({ length: 10 }, (_, index) => `hold ${index}`);
  const threads = await Promise.all(texts.map((text) => onedoor.mention(text)));
  await Promise.all(texts.map((text) => gate.reached(text)));
  expect(new Set(gate.arrivals.map(({ host }) => host)).size).toBe(2);

  // Its lease runs out after longer than any heartbeat timer. It is handed work meanwhile, to decide when it wakes.
  coordinator.process.signal('SIGSTOP');
  const during = await onedoor.mention('during the freeze');
  await standby.becomes('leading');
  await onedoor.replies(during);
  await waitFor(async () => (await onedoor.rows('parts')).every(({ status }) => status === 'delivered'));
  const before = await onedoor.commits();
  coordinator.process.signal('SIGCONT');
  await coordinator.becomes('standby');
  expect(await onedoor.commits()).toEqual(before);

  for (const text of texts) gate.release(text);
  await onedoor.settle();
  expect(await Promise.all([...threads, during].map((ts) => onedoor.replies(ts)))).toEqual(
    [...texts, 'during the freeze'].map((text) => [text]),
  );
  expect(gate.arrivals).toHaveLength(11);
});
