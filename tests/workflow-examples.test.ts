import { readFile } from 'node:fs/promises';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { shareModel } from './support/coworkers.ts';
import { startOnedoor } from './support/onedoor.ts';
import { click, directMessagesTo } from './support/slack-controls.ts';

const model = await shareModel();

/** Only the two addresses differ from the example. */
async function prepare(name) {
  const config = parse(await readFile(new URL(`../examples/${name}/onedoor.yaml`, import.meta.url), 'utf8'));
  for (const agent of Object.values(config.agents)) agent.model.baseUrl = model.settings().baseUrl;
  config.slack.apiUrl = '${SLACK_API_URL}';
  const env = { MODEL: 'simulated', ANTHROPIC_KEY: model.apiKey };
  return startOnedoor({ files: { 'onedoor.yaml': stringify(config) }, env, secrets: [model.apiKey], start: false });
}

test('"answer on mention" answers in the thread, once, and remembers it', async () => {
  const onedoor = await prepare('answer-on-mention');
  await onedoor.up();
  model.script = ({ messages }) => `**Answer** ${messages.filter(({ role }) => role === 'assistant').length + 1}`;
  const threadTs = await onedoor.mention('When does <@UBOB> ship?', {
    files: [{ name: 'plan.txt', mimetype: 'text/plain', bytes: Buffer.from('On Friday') }],
  });
  await onedoor.say('And where?', { threadTs });
  expect(await onedoor.replies(threadTs, 2)).toEqual(['**Answer** 1', '**Answer** 2']);
  expect(JSON.stringify(model.requests[0].messages)).toContain('On Friday');
  expect(JSON.stringify(model.requests[0].messages)).toContain('Ann asks: When does @Bob ship?');
  expect(await onedoor.rows('runs')).toMatchObject([{ headless: true }, { headless: true }]);
});

test('"escalate on a signal" posts to two places, and only once the lead approves', async () => {
  const onedoor = await prepare('escalate-on-a-signal');
  const { slack } = onedoor;
  slack.addUser({ id: 'ULEAD', name: 'Lead', email: 'lead@example.com' });
  slack.addChannel({ id: 'CSUP', name: 'support', members: ['UBOB'] });
  slack.addChannel({ id: 'CINC', name: 'incidents', members: ['ULEAD'] });
  await onedoor.up();
  await waitFor(async () => (await onedoor.rows('routes')).some(({ name }) => name === 'support'));
  model.script = ({ text }) => (text.includes('checkout') ? 'URGENT: nobody can pay.' : 'MINOR');

  const where = { channel: 'CSUP', user: 'UBOB' };
  await onedoor.say('The coffee machine is down', where);
  const threadTs = await onedoor.say('Outage at checkout', where);
  const card = await waitFor(() => directMessagesTo(onedoor, 'ULEAD')[0]);
  expect([...slack.replies('CSUP', threadTs), ...slack.replies('CINC')]).toEqual([]);
  await click(onedoor, card, 'ULEAD');
  const note = 'URGENT: nobody can pay. (reported by Bob)';
  expect([await onedoor.replies(threadTs, 1, 'CSUP'), await onedoor.replies(undefined, 1, 'CINC')]).toEqual([
    [note],
    [note],
  ]);
  await waitFor(
    async () => (await onedoor.rows('executions')).map(({ status }) => status).join() === 'filtered,completed',
  );
});
