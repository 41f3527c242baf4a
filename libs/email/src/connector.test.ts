import { describe, expect, test } from 'vitest';
import { connectEmail } from './connector.ts';
import { htmlOf } from './html.ts';
import { withDefaults } from './smtp.ts';

const DRY_RUN = {
  CONNECTOR_EMAIL_NOTIFY: 'all',
  CONNECTOR_EMAIL_FROM: 'onedoor@example.com',
  CONNECTOR_EMAIL_TO: 'ann@example.com',
  CONNECTOR_EMAIL_DRYRUN: 'true',
};

function connect(environment) {
  const [warnings, logged] = [[], []];
  const { courier, mailing } = connectEmail(environment, {
    warn: (text) => warnings.push(text),
    info: (mail) => logged.push(mail),
  });
  const post = (room, text = 'Hi') => courier.post({ id: 'dlv_1.0', to: { platform: 'email', room }, text }, Infinity);
  return { warnings, logged, mailing, post };
}

describe('settings', () => {
  test('with none, email is off and says nothing', () => {
    expect(connect({ CONNECTOR_EMAIL_TO: ' ' })).toMatchObject({ warnings: [], mailing: undefined });
  });

  test.each([
    [{ CONNECTOR_EMAIL_NOTIFY: undefined }, /CONNECTOR_EMAIL_NOTIFY is missing/],
    [{ CONNECTOR_EMAIL_NOTIFY: 'some' }, /CONNECTOR_EMAIL_NOTIFY must be all, failed or none/],
    [
      { CONNECTOR_EMAIL_FROM: '', CONNECTOR_EMAIL_DRYRUN: 'false' },
      /CONNECTOR_EMAIL_FROM is missing.*SMTP_URL is missing/,
    ],
    [{ CONNECTOR_EMAIL_FROM: 'a@example.com\r\nBcc: eve@example.com' }, /CONNECTOR_EMAIL_FROM must be one address/],
    [{ CONNECTOR_EMAIL_TO: 'ann@example.com; bob@example.com' }, /CONNECTOR_EMAIL_TO must be addresses with commas/],
    [{ CONNECTOR_EMAIL_DRYRUN: 'maybe' }, /CONNECTOR_EMAIL_DRYRUN must be true or false/],
    [{ SMTP_URL: 'https://ann:hunter2@mail.example.com' }, /SMTP_URL must be like/],
  ])('%j turns it off, with one warning that names the fault', async (change, named) => {
    const { warnings, mailing, post } = connect({ ...DRY_RUN, ...change });
    expect([warnings, mailing]).toEqual([[expect.stringMatching(named)], undefined]);
    expect(warnings[0]).not.toContain('hunter2');
    expect(await post('ann@example.com')).toMatchObject({ kind: 'refused', cause: expect.stringMatching(named) });
  });

  test('stray spaces, capitals and a name change nothing, and a dry run logs the whole mail', async () => {
    const { logged, mailing, post } = connect({
      CONNECTOR_EMAIL_NOTIFY: ' Failed ',
      CONNECTOR_EMAIL_FROM: '"One Door" <onedoor@example.com>',
      CONNECTOR_EMAIL_TO: ' Ann@Example.com, bob@example.com,',
      CONNECTOR_EMAIL_DRYRUN: 'TRUE\r',
      SMTP_URL: 'smtp://127.0.0.1:1',
    });
    expect([mailing.notify, (await post('ANN@example.com', '## **Sales** rose\nBcc: eve')).kind]).toEqual([
      'failed',
      'sent',
    ]);
    expect(logged).toMatchObject([
      {
        from: { name: 'One Door', address: 'onedoor@example.com' },
        to: ['ann@example.com'],
        subject: 'Onedoor: Sales rose',
        messageId: '<dlv_1.0@example.com>',
        text: '## **Sales** rose\nBcc: eve',
        html: expect.stringContaining('<h2><strong>Sales</strong> rose</h2>'),
      },
    ]);
  });
});

test.each(['eve@example.com', 'ann@example.com,eve@example.com', 'eve@example.com <ann@example.com>'])(
  'nothing is mailed to %j, which is not on the list',
  async (room) => {
    const { logged, post } = connect(DRY_RUN);
    expect(await post(room)).toMatchObject({ kind: 'refused', cause: expect.stringContaining('CONNECTOR_EMAIL_TO') });
    expect(logged).toEqual([]);
  },
);

test('HTML in an answer stays text, only web and mail links are links, and no image is loaded', () => {
  const html = htmlOf(
    '<script>a()</script>\n\n<code><img src=x></code> [b](javascript:b()) ![c](https://example.com/c.png) [d](https://example.com/"d)',
  );
  expect(html.match(/<(?!\/|!doctype|html|body|p>)[^>]*>/g)).toEqual([
    '<a href="https://example.com/c.png">',
    '<a href="https://example.com/&#34;d">',
  ]);
  expect(html).toContain('&lt;script&gt;');
});

test('a password is sent to another machine only over TLS', () => {
  const requiresTls = (url) => new URL(withDefaults(url)).searchParams.get('requireTLS');
  const urls = ['smtp://a:b@mail.example.com', 'smtp://mail.example.com', 'smtp://a:b@127.0.0.1:25'];
  expect(urls.map(requiresTls)).toEqual(['true', 'false', 'false']);
});
