import type { Path } from './problems.ts';

/** The keys that hold Onedoor's own secrets, as opposed to those that agents run with. */
const OWN_SECRETS = [
  'slack.botToken',
  'slack.appToken',
  'slack.signingSecret',
  'slack.clientSecret',
  'gchat.credentials',
  'signIn.clientSecret',
  'workflows.*.trigger.webhook.secret',
] as const;
export type OwnSecret = (typeof OWN_SECRETS)[number];

export function ownSecretAt(path: Path): OwnSecret | undefined {
  const key = path.map((part, index) => (index === 1 && path[0] === 'workflows' ? '*' : part)).join('.');
  return OWN_SECRETS.find((secret) => secret === key);
}
