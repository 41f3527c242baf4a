import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { startEmulatedSlack } from './support/emulate.ts';
import { ANN, startOnedoor } from './support/onedoor.ts';
import { END, startPuppet } from './support/puppet.ts';

test('on another Slack stand-in, which knows neither streams nor Markdown, an answer is one post and its file', async () => {
  const [{ client, slack }, puppet] = [await startEmulatedSlack(), await startPuppet()];
  const onedoor = await startOnedoor({ ...puppet.options, config: { slack } });
  const channel = (await client.conversations.create({ name: 'reports' })).channel.id;
  const user = (await client.users.lookupByEmail({ email: ANN })).user.id;
  const { team_id, user_id } = await client.auth.test();

  // It sends no events, so the simulator's signer brings the mention to the door.
  const { text, next } = puppet.script('The report ');
  const { ts } = await client.chat.postMessage({ channel, text });
  await onedoor.slack.deliver({
    type: 'event_callback',
    team_id,
    event_id: 'Ev1',
    authorizations: [{ team_id, user_id, is_bot: true }],
    event: { type: 'app_mention', team: team_id, channel, user, ts, text: `<@${user_id}> ${text}` },
  });
  const thread = async () => (await client.conversations.replies({ channel, ts })).messages.slice(1);
  await waitFor(async () => (await onedoor.rows('previews'))[0].status === 'forgone');

  next('is attached.', { file: { name: 'report.csv', data: 'é,1' } }, END);
  await onedoor.settle();
  const messages = await thread();
  expect(messages).toMatchObject([
    { text: expect.stringMatching(/^The report is attached\./), username: 'echo' },
    { files: [{ name: 'report.csv' }] },
  ]);
  const file = await fetch(messages[1].files[0].url_private, {
    headers: { authorization: `Bearer ${slack.botToken}` },
  });
  expect(await file.text()).toBe('é,1');
});
