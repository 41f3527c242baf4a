import { waitFor } from '@onedoor/testing/wait-for';
import { afterEach, describe, expect, test } from 'vitest';
import { ANN, BOB, shareOnedoor, startOnedoor } from './support/onedoor.ts';
import { SMTP_PASSWORD, startMailServer } from './support/smtp.ts';

const AGENT = `export default async ({ text, step }) => {
  await step('count stock', () => 3);
  if (text.startsWith('fail')) throw new Error('It <b>broke</b>');
  if (text.startsWith('hush')) return 'NO_REPLY';
  if (text.startsWith('environment')) return 'SMTP_URL is ' + process.env.SMTP_URL;
  return 'We have **3** <i>left</i>, as you asked: ' + text;
};`;

const { mails, faults, url } = await startMailServer();
const mailing = (notify, more) =>
  Object.entries({
    SMTP_URL: url,
    CONNECTOR_EMAIL_NOTIFY: notify,
    CONNECTOR_EMAIL_FROM: 'Onedoor <onedoor@example.com>',
    CONNECTOR_EMAIL_TO: `${ANN}, ${BOB}`,
    ...more,
  })
    .map(([name, value]) => `${name}=${value}`)
    .join('\n');
const mailed = (count) => waitFor(() => mails.length >= count && mails);
afterEach(() => {
  mails.length = 0;
});

describe('when every run is mailed', () => {
  const automation = (...addresses) => ({
    agent: 'echo',
    cron: '0 9 * * *',
    task: 'report',
    to: addresses.map((email) => ({ email })),
  });
  const shared = shareOnedoor({
    files: { 'echo.mjs': AGENT, '.env': mailing('all') },
    secrets: [SMTP_PASSWORD],
    config: { automations: { report: automation(BOB, 'eve@example.com') } },
  });

  test('a run is one mail, in text and HTML, with its steps and output; a silent one is none', async () => {
    await shared.current.mention('hush');
    await shared.current.settle();
    await shared.current.mention('how many?');
    const [mail] = await mailed(1);
    await shared.current.settle();
    expect(mails).toMatchObject([{ recipients: [ANN, BOB], subject: expect.stringMatching(/^echo: run completed/) }]);
    expect(mail.from.value).toEqual([{ name: 'Onedoor', address: 'onedoor@example.com' }]);
    expect(mail.text).toMatch(/ann@example.com.*how many\?.*1\. `step count stock`: done.*We have \*\*3\*\*/s);
    expect(mail.html).toMatch(/count stock.*We have <strong>3<\/strong> &lt;i&gt;left/s);
  });

  test("a private session's mail has no content, and agents do not get the mail server's password", async () => {
    await shared.current.say('environment, in confidence', { channel: 'D1' });
    expect(await shared.current.replies(undefined, 1, 'D1')).toEqual(['SMTP_URL is undefined']);
    const [{ text, html }] = await mailed(1);
    expect(text).toContain('This session is private');
    expect(text + html).not.toMatch(/confidence|SMTP_URL/);
  });

  test('a mail that is put off is sent again under the same Message-ID, and one that is refused is a dead letter', async () => {
    faults.push(451, undefined, 550);
    await shared.current.mention('first');
    const [first, second] = await mailed(2);
    expect([first.accepted, second.accepted, second.messageId]).toEqual([false, true, first.messageId]);
    await shared.current.mention('second');
    const dead = await waitFor(async () =>
      (await shared.current.rows('parts')).find(({ status }) => status === 'dead'),
    );
    expect([dead.reason, mails.length]).toEqual([expect.stringContaining('550'), 3]);
  });

  test('an automation reaches an address on the list, and any other is a dead letter', async () => {
    const { api, rows } = shared.current;
    expect((await api('POST', '/automations/report/fires')).status).toBeLessThan(300);
    await mailed(2);
    expect(mails.find(({ subject }) => subject.startsWith('echo: We have 3'))).toMatchObject({ recipients: [BOB] });
    const dead = await waitFor(async () =>
      (await rows('parts')).find(({ to, reason }) => to.room.includes('eve') && reason),
    );
    expect(dead).toMatchObject({ status: 'dead', reason: expect.stringContaining('CONNECTOR_EMAIL_TO') });
    expect(mails.flatMap(({ recipients }) => recipients)).not.toContain('eve@example.com');
  });
});

test('turning it on mails no past run, even after a crash, and "failed" mails only failures', async () => {
  const onedoor = await startOnedoor({ files: { 'echo.mjs': AGENT, '.env': 'CONNECTOR_EMAIL_NOTIFY=all' } });
  expect(onedoor.output.match(/Email is off.*/g)).toEqual([
    expect.stringMatching(/_FROM is missing.*_TO is missing.*SMTP_URL/),
  ]);
  await onedoor.run({ message: 'fail in the past' });
  await onedoor.process.stop('SIGKILL');
  await onedoor.write('.env', mailing('failed', { CONNECTOR_EMAIL_PRIVATE: true }));
  await onedoor.up();

  await onedoor.run({ message: 'succeed' });
  const { run_id: runId } = await onedoor.run({ message: 'fail now' });
  await mailed(1);
  await onedoor.settle();
  expect(mails).toMatchObject([
    { subject: `echo: run failed (${runId})`, html: expect.stringMatching(/fail now.*It &lt;b&gt;broke/s) },
  ]);
});
