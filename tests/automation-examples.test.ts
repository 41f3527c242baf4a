import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { call, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { shareModel } from './support/coworkers.ts';
import { startOnedoor } from './support/onedoor.ts';

const model = await shareModel();

/** Only the two addresses differ from the example. */
async function prepare(name) {
  const folder = fileURLToPath(new URL(`../examples/${name}`, import.meta.url));
  const config = parse(await readFile(join(folder, 'onedoor.yaml'), 'utf8'));
  for (const agent of Object.values(config.agents)) agent.model.baseUrl = model.settings().baseUrl;
  config.slack.apiUrl = '${SLACK_API_URL}';
  const env = { MODEL: 'simulated', ANTHROPIC_KEY: model.apiKey };
  return startOnedoor({ folder, files: { 'onedoor.yaml': stringify(config) }, env, start: false });
}

test('the daily digest quotes a message from the day before, in a room and to its owner', async () => {
  const onedoor = await prepare('daily-digest');
  const { slack } = onedoor;
  slack.addChannel({ id: 'CSUPPORT', name: 'support' });
  vi.setSystemTime(Date.now() - 24 * 3600_000);
  slack.say({ channel: 'CSUPPORT', user: 'UBOB', text: 'Order A-17 arrived torn.' });
  vi.useRealTimers();
  await onedoor.up();

  model.script = ({ round, results }) =>
    round ? `Yesterday:\n> ${results[0]}` : call('read_room', { room: '#support' });
  const { body } = await waitFor(async () => {
    const found = await onedoor.api('GET', '/automations/digest');
    return found.body.enabled && found;
  });
  const inBerlin = { timeZone: 'Europe/Berlin', weekday: 'short', hour: '2-digit', minute: '2-digit' };
  expect(
    body.next_fires.map((time) => new Date(time).toLocaleString('en-GB', inBerlin).replace(',', '')).sort(),
  ).toEqual(['Fri', 'Mon', 'Thu', 'Tue', 'Wed'].map((day) => `${day} 09:00`));
  expect((await onedoor.cli(['automations', 'run', 'digest'])).code).toBe(0);
  for (const room of ['C1', 'D1'])
    expect(await onedoor.replies(undefined, 1, room)).toEqual([
      expect.stringContaining('Bob: Order A-17 arrived torn.'),
    ]);
});

test('the watch is checked in silence, and then reported once, in the same thread and session', async () => {
  const onedoor = await prepare('watch-and-report');
  await onedoor.up();
  const setting = inRounds(call('set_watch', { condition: 'deploy_status is green', every: '1s' }), 'I will tell you.');
  model.script = (request) => {
    const { text, round, results } = request;
    if (text.includes('now holds')) return /It is green/.test(text) ? 'The deploy is green.' : 'I was told nothing.';
    if (!text.includes('CONDITION_MET')) return setting(request);
    return round
      ? `It is ${results[0]}.\n${results[0] === 'green' ? 'CONDITION_MET' : 'NOT_YET'}`
      : call('deploy_status');
  };
  const threadTs = await onedoor.mention('tell me when the deploy is green');
  await waitFor(async () => (await onedoor.events('watch.checked')).length > 0);
  await onedoor.write('deploy.txt', 'green\n');
  await onedoor.replies(threadTs, 2);
  await onedoor.settle();

  expect(await onedoor.replies(threadTs)).toEqual(['I will tell you.', 'The deploy is green.']);
  expect(onedoor.slack.replies('C1')).toEqual([]);
  const [asked, ...checks] = await onedoor.rows('runs');
  expect(checks.pop()).toMatchObject({ sessionId: asked.sessionId, turn: 2 });
  expect(checks.length).toBeGreaterThan(1);
  expect(checks.filter(({ silent, headless }) => !silent || !headless)).toEqual([]);
  expect(await onedoor.rows('watches')).toMatchObject([{ status: 'met' }]);
  // It cannot keep itself going with another watch.
  expect(model.requests.at(-1).tools).not.toContain('set_watch');
});
