import { join } from 'node:path';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { ANN, startOnedoor } from './support/onedoor.ts';
import { streamsHolding, succeed, tablesHolding, tablesOf } from './support/record.ts';
import { withLog } from './support/stored.ts';

const ASKER = `export default async ({ text, ask }) => text.includes('question') ? text + ' ' + (await ask('Sure?')) : 'You said: ' + text;`;

test('a restored system holds its open work until the resume, and does not catch up on the past', async () => {
  const first = await startOnedoor({ config: { catchUp: true } });
  const { slack } = first;
  const answered = await first.mention('before the backup');
  await first.replies(answered);
  await first.settle();
  await first.process.stop();
  const door = first.spawn(['serve', 'ingress-slack', '--port', String(first.port)]);
  await waitFor(async () => (await fetch(`${first.url}/readyz`)).ok);
  const open = await first.mention('acknowledged, and not yet read');
  await succeed(first, ['export', 'backup.gz']);
  await door.stop();
  // As if the first system had gone on to answer it.
  slack.eventsUrl = undefined;
  const later = slack.say({ channel: 'C1', user: 'UANN', text: `<@${slack.botUserId}> after the backup` }).ts;

  const second = await startOnedoor({ start: false, config: { catchUp: true }, env: { SLACK_API_URL: slack.apiUrl } });
  await succeed(second, ['import', join(first.dir, 'backup.gz')]);
  await second.up();
  await waitFor(async () => (await second.rows('runs')).length === 2);
  expect((await (await fetch(`${second.url}/healthz`)).json()).services.outbox).toMatch(/^held.*onedoor resume/);
  expect(await succeed(second, ['runs', 'list'])).toMatch('running');
  expect(slack.replies('C1', open)).toEqual([]);

  await succeed(second, ['resume']);
  expect(await first.replies(open)).toEqual(['You said: acknowledged, and not yet read']);
  await waitFor(async () => (await second.rows('presences')).every(({ survey }) => !survey));
  await second.settle();
  expect([answered, open, later].map((ts) => slack.replies('C1', ts).length)).toEqual([1, 1, 0]);
});

test('retention erases finished work and loose files by itself, and spares a waiting run, an unsent reply and an automation', async () => {
  const automations = { digest: { agent: 'echo', cron: '0 0 1 1 *', task: 'Sum up', to: ['owner'] } };
  const onedoor = await startOnedoor({ files: { 'echo.mjs': ASKER }, config: { retention: '1s', automations } });
  const waiting = await onedoor.mention('a question');
  await onedoor.replies(waiting);
  await onedoor.slack.goOffline();
  const unsent = await onedoor.mention('during the outage');
  await waitFor(async () => (await onedoor.rows('parts')).some(({ text }) => text?.includes('outage')));
  expect((await onedoor.api('POST', '/files?name=a.txt', Buffer.from('Unattached quince'))).status).toBe(201);
  await withLog(onedoor.stores.natsUrl, ({ files }) => files.put(Buffer.from('A quince that no event names')));
  const { run_id: runId } = await onedoor.run({ message: 'rhubarb' });

  await waitFor(
    async () =>
      (await onedoor.events('erasure.applied')).length > 0 &&
      tablesHolding(await tablesOf(onedoor), 'rhubarb').length === 0,
  );
  await waitFor(async () => (await streamsHolding(onedoor, 'quince')).length === 0);
  expect((await onedoor.rows('runs')).find((run) => run.runId === runId)).toMatchObject({
    status: 'completed',
    person: ANN,
  });
  expect(await onedoor.rows('automations')).toMatchObject([{ task: 'Sum up' }]);
  await onedoor.configure({ automations });
  await waitFor(() => onedoor.output.includes('Reloaded the config'));
  await onedoor.slack.goOnline();
  await onedoor.say('yes', { threadTs: waiting });
  expect((await onedoor.replies(waiting, 2))[1]).toBe('a question yes');
  expect(await onedoor.replies(unsent)).toEqual(['You said: during the outage']);
  await waitFor(
    async () => (await onedoor.events('erasure.applied')).length === (await onedoor.events('erasure.ordered')).length,
  );
});
