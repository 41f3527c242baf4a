import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { startEmulatedSlack } from './support/emulate.ts';
import { ANN, startOnedoor } from './support/onedoor.ts';
import { asApplication } from './support/rooms.ts';

test('rooms are made, adopted, named around a clash and archived on another Slack stand-in', async () => {
  const { client, slack } = await startEmulatedSlack();
  const onedoor = await startOnedoor({ config: { slack, types: { helper: { module: './echo.mjs', channel: true } } } });
  const { api, birth, roomWhen } = asApplication(() => onedoor, 'helper');
  const ours = await client.conversations.create({ name: 'agent-made', is_private: true });
  await Promise.all(['taken', 'made'].map((id) => birth(id, 'helper')));
  expect((await roomWhen('made', 'ready')).id).toBe(ours.channel.id);

  const { id: channel, name } = await roomWhen('taken', 'ready');
  const posts = await waitFor(async () => {
    const { messages } = await client.conversations.history({ channel, include_all_metadata: true });
    const delivered = messages.filter(({ metadata }) => metadata);
    return delivered.length > 0 && delivered;
  });
  expect([name, posts]).toMatchObject(['agent-taken-2', [{ username: 'taken' }]]);
  expect((await client.conversations.info({ channel })).channel).toMatchObject({
    is_private: true,
    topic: { value: expect.stringContaining('taken') },
  });
  expect((await client.conversations.members({ channel })).members).toContain(
    (await client.users.lookupByEmail({ email: ANN })).user.id,
  );

  await api('DELETE', '/agents/taken');
  await roomWhen('taken', 'archived');
  expect((await client.conversations.info({ channel })).channel.is_archived).toBe(true);
});
