import {
  type Courier,
  type Mailing,
  messageOf,
  PERSON_ROOM_PREFIX,
  type Post,
  type PostResult,
} from '@onedoor/contracts';
import type { Logger } from '@onedoor/telemetry';
import { composeDigest } from './digest.ts';
import { mailOf } from './mail.ts';
import { type EmailSettings, readEmailSettings } from './settings.ts';
import { sendMail } from './smtp.ts';

export const EMAIL = 'email';
/** The room that stands for every address that may be mailed. */
const EVERYONE = 'digests';

/** There is always a courier, so that a mail that cannot go becomes a dead letter that says why. */
export function connectEmail(
  environment: Record<string, string | undefined>,
  logger: Logger,
): { courier: Courier; mailing?: Mailing } {
  const { settings, problems } = readEmailSettings(environment);
  if (problems) logger.warn(`Email is off: ${problems}.`);
  const off = `Email is off: ${problems ?? 'set SMTP_URL and CONNECTOR_EMAIL_NOTIFY, _FROM and _TO'}.`;
  const courier: Courier = {
    async post(post) {
      if (!settings) return { kind: 'refused', cause: off };
      return deliver(post, settings, logger).catch((error) => ({
        kind: 'refused',
        cause: `It could not be made into a mail (${messageOf(error)}).`,
      }));
    },
    find: async () => ({ kind: 'not-sent', cause: 'A mail cannot be looked for.' }),
  };
  if (!settings || settings.notify === 'none') return { courier };
  const { notify, showsPrivate } = settings;
  const to = { platform: EMAIL, room: EVERYONE };
  return { courier, mailing: { notify, showsPrivate, to, sinceMs: Date.now(), compose: composeDigest } };
}

async function deliver(post: Post, { from, allowed, smtpUrl }: EmailSettings, logger: Logger): Promise<PostResult> {
  const address = post.to.room.replace(PERSON_ROOM_PREFIX, '').trim().toLowerCase();
  if (address !== EVERYONE && !allowed.includes(address)) {
    return { kind: 'refused', cause: `${address} is not in CONNECTOR_EMAIL_TO. Add it there, and restart.` };
  }
  const mail = mailOf(post, from, address === EVERYONE ? allowed : [address]);
  if (smtpUrl) return sendMail(smtpUrl, mail, logger);
  logger.info(mail, 'A dry run: this mail is not sent.');
  return { kind: 'sent', messageId: mail.messageId };
}
