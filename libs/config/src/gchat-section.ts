import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Email, messageOf } from '@onedoor/contracts';
import { z } from 'zod';

import { anyCase, HttpUrl, oneOrMany, Text } from './values.ts';
import { mapStrings } from './variables.ts';

/** Anyone can have an address there, so it says nothing of who is a colleague. */
const OPEN_DOMAINS = ['gmail.com', 'googlemail.com'];

const inProject = (kind: string) =>
  Text.regex(
    new RegExp(`^projects/[\\w.:-]+/${kind}/[\\w.~+-]+$`),
    `must be a full name: projects/PROJECT/${kind}/NAME`,
  );

export const GchatSection = z
  .strictObject({
    projectNumber: z.preprocess(
      (value) => (typeof value === 'number' ? String(value) : value),
      Text.regex(/^\d+$/, "must be the project's number, such as 123456789, and not its id"),
    ),
    credentials: Text,
    topic: inProject('topics').optional(),
    subscription: inProject('subscriptions').optional(),
    pushAccount: Email.optional(),
    connection: anyCase(z.enum(['http', 'pubsub'])).optional(),
    audience: anyCase(z.enum(['project-number', 'url'])).default('project-number'),
    addOnAck: anyCase(z.enum(['empty', 'action'])).default('empty'),
    domains: oneOrMany(Text.toLowerCase().transform((domain) => domain.replace(/^@/, ''))).optional(),
    apiUrl: HttpUrl.optional(),
    tokenUrl: HttpUrl.optional(),
    certsUrl: HttpUrl.optional(),
  })
  .refine(
    ({ topic, subscription, connection }) => topic || (!subscription && connection !== 'pubsub'),
    'needs a topic too, since it takes events from Pub/Sub',
  );

/** For before the app exists: what takes the place of a variable that is not set yet. */
export const GCHAT_STAND_INS: Record<string, string> = {
  projectNumber: '0',
  topic: 'projects/unset/topics/unset',
  subscription: 'projects/unset/subscriptions/unset',
};

export interface GchatSettings extends z.infer<typeof GchatSection> {
  connection: 'http' | 'pubsub';
  /** People with an address elsewhere are outsiders. */
  domains: string[];
  account: { email: string; key: string; file?: string };
  /** Every address that the config names. */
  people: string[];
}

/** What it reads of the config file. */
interface Surroundings {
  gchat?: z.infer<typeof GchatSection>;
  url?: string;
  admins: string[];
  agents: Record<string, { owner: string }>;
  types: object;
  automations: object;
}

const KeyFile = z.object({ type: z.literal('service_account').optional(), client_email: Email, private_key: Text });

/** Gives the fault, worded to follow `gchat.credentials`, if the key cannot be used. */
export function gchatSettingsOf(
  { gchat, url, admins, agents, types, automations }: Surroundings,
  baseDir: string,
  withoutCredentials = false,
): GchatSettings | string | undefined {
  if (!gchat) return undefined;
  const account = withoutCredentials ? { email: '', key: '' } : readAccount(gchat.credentials, baseDir);
  if (typeof account === 'string') return account;

  const people = new Set<string>();
  mapStrings({ admins, agents, types, automations }, (text) => {
    const address = Email.safeParse(text.replace(/^mailto:/, '')).data;
    if (address && !address.includes('/')) people.add(address);
    return text;
  });
  const inCharge = [...admins, ...Object.values(agents).map(({ owner }) => owner)];
  const theirs = new Set(inCharge.map((address) => address.slice(address.indexOf('@') + 1)));
  return {
    ...gchat,
    account,
    people: [...people],
    connection: gchat.connection ?? (gchat.subscription && !url ? 'pubsub' : 'http'),
    domains: gchat.domains ?? [...theirs].filter((domain) => !OPEN_DOMAINS.includes(domain)),
  };
}

function readAccount(credentials: string, baseDir: string): GchatSettings['account'] | string {
  const file = /^[^\n{]{1,1000}$/.test(credentials) ? resolve(baseDir, credentials) : undefined;
  const fix = 'In the Cloud console, open the service account, and choose Keys, Add key, JSON';
  let text = credentials;
  try {
    if (file) text = new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    return `cannot be read (${messageOf(error)}). ${fix}`;
  }
  try {
    const { client_email: email, private_key: key } = KeyFile.parse(JSON.parse(text));
    createPrivateKey(key);
    return { email, key, file };
  } catch {
    // The parser's own message would quote the key.
    return `is not a service account's JSON key. ${fix}`;
  }
}
