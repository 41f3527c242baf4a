import { z } from 'zod';

export interface EmailSettings {
  notify: 'all' | 'failed' | 'none';
  from: { name: string; address: string };
  /** In lower case. */
  allowed: string[];
  /** Undefined in a dry run. */
  smtpUrl: string | undefined;
  showsPrivate: boolean;
}

const PLAIN_ADDRESS = /^[^\s@<>(),;:"\\[\]]+@[^\s@<>(),;:"\\[\]]+$/;
const NAMED_ADDRESS = /^"?([^"<>\r\n]*?)"?\s*<([^<>]+)>$/;

const needed = (what: string): z.ZodString => z.string({ error: `is missing (${what})` });
const Switch = z.stringbool({ error: 'must be true or false' }).default(false);

const Variables = z.object({
  CONNECTOR_EMAIL_NOTIFY: needed('all, failed or none')
    .toLowerCase()
    .pipe(z.enum(['all', 'failed', 'none'], { error: 'must be all, failed or none' })),
  CONNECTOR_EMAIL_FROM: needed("the sender's address")
    .transform((from) => {
      const [, name = '', address = from] = NAMED_ADDRESS.exec(from) ?? [];
      return { name, address: address.trim() };
    })
    .refine(({ address }) => PLAIN_ADDRESS.test(address), 'must be one address, such as onedoor@example.com'),
  CONNECTOR_EMAIL_TO: needed('the addresses that may be mailed')
    .toLowerCase()
    .transform((list) => [...new Set(list.split(',').map((address) => address.trim()))].filter(Boolean))
    .refine(
      (list) => list.length > 0 && list.every((address) => PLAIN_ADDRESS.test(address)),
      'must be addresses with commas between them, such as ann@example.com,bob@example.com',
    ),
  CONNECTOR_EMAIL_DRYRUN: Switch,
  CONNECTOR_EMAIL_PRIVATE: Switch,
  SMTP_URL: z
    .url({ protocol: /^smtps?$/, hostname: /./, error: 'must be like smtps://user:password@mail.example.com' })
    .optional(),
});

/** Gives neither when no variable is set. A problem never quotes a value, since one holds a password. */
export function readEmailSettings(environment: Record<string, string | undefined>): {
  settings?: EmailSettings;
  problems?: string;
} {
  const given = Object.fromEntries(
    Object.keys(Variables.shape).map((name) => [name, environment[name]?.trim() || undefined]),
  );
  if (!Object.values(given).some(Boolean)) return {};
  const { data, error } = Variables.safeParse(given);
  const problems = (error?.issues ?? []).map(({ path, message }) => `${String(path[0])} ${message}`);
  if (!given.SMTP_URL && !Switch.safeParse(given.CONNECTOR_EMAIL_DRYRUN).data) {
    problems.push('SMTP_URL is missing (the mail server)');
  }
  if (!data || problems.length > 0) return { problems: problems.join('; ') };
  return {
    settings: {
      notify: data.CONNECTOR_EMAIL_NOTIFY,
      from: data.CONNECTOR_EMAIL_FROM,
      allowed: data.CONNECTOR_EMAIL_TO,
      smtpUrl: data.CONNECTOR_EMAIL_DRYRUN ? undefined : data.SMTP_URL,
      showsPrivate: data.CONNECTOR_EMAIL_PRIVATE,
    },
  };
}
