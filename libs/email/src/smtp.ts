import { messageOf, PLATFORM_TIMEOUT_MS, type PostResult } from '@onedoor/contracts';
import type { Logger } from '@onedoor/telemetry';
import type { Mail } from './mail.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const SILENCE_MS = 60_000;

export async function sendMail(smtpUrl: string, mail: Mail, logger: Logger): Promise<PostResult> {
  try {
    const { createTransport } = await import('nodemailer');
    const { rejected } = await createTransport(withDefaults(smtpUrl)).sendMail(mail);
    if (rejected.length > 0) logger.warn({ rejected }, 'The mail server refused some of the recipients of a mail.');
    return { kind: 'sent', messageId: mail.messageId };
  } catch (error) {
    const { code, responseCode = 0 } = error as { code?: string; responseCode?: number };
    // A bad password or a missing STARTTLS is a 5xx too, but says nothing of this mail.
    const isFinal = responseCode >= 500 && responseCode !== 530 && (code === 'EENVELOPE' || code === 'EMESSAGE');
    const cause = `The mail was not accepted (${messageOf(error)}).`;
    return isFinal ? { kind: 'refused', cause } : { kind: 'not-sent', cause: `${cause} Check SMTP_URL.` };
  }
}

export function withDefaults(smtpUrl: string): string {
  const url = new URL(smtpUrl);
  const defaults = {
    connectionTimeout: PLATFORM_TIMEOUT_MS,
    greetingTimeout: PLATFORM_TIMEOUT_MS,
    socketTimeout: SILENCE_MS,
    // A password never crosses a network in the clear.
    requireTLS: url.password !== '' && !LOOPBACK.test(url.hostname),
  };
  for (const [name, value] of Object.entries(defaults)) {
    if (!url.searchParams.has(name)) url.searchParams.set(name, String(value));
  }
  return url.href;
}
