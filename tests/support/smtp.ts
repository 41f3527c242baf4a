import { once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';

export const SMTP_PASSWORD = 'a-password-for-mail';

/** A real mail server. Each of `faults` answers one mail with that code, after it has been read. */
export async function startMailServer() {
  const [mails, faults] = [[], []];
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    onAuth: ({ username, password }, _session, done) =>
      password === SMTP_PASSWORD ? done(null, { user: username }) : done(new Error('Wrong password')),
    async onData(stream, { envelope }, done) {
      const mail = { ...(await simpleParser(stream)), recipients: envelope.rcptTo.map(({ address }) => address) };
      const responseCode = faults.shift();
      mails.push({ ...mail, accepted: !responseCode });
      done(responseCode && Object.assign(new Error('Not now'), { responseCode }));
    },
  });
  server.on('error', () => {});
  const listener = server.listen(0, '127.0.0.1');
  await once(listener, 'listening');
  listener.unref();
  return { mails, faults, url: `smtp://onedoor:${SMTP_PASSWORD}@127.0.0.1:${listener.address().port}` };
}
