import type { GchatSettings } from '@onedoor/config';
import { messageOf } from '@onedoor/contracts';
import { hasStatus, needsApproval, unless } from './faults.ts';
import { Google } from './google.ts';
import { listSpaces } from './spaces.ts';
import { HEARING_SCOPE, hearingFault, subscriptionTo } from './subscriptions.ts';

const PROBE_TIMEOUT_MS = 20_000;
const CONSUME = 'pubsub.subscriptions.consume';

/** Each is the fault, with its fix; or undefined if all is well. None of the calls changes anything. */
export type Probes = Record<'signIn', string | undefined> & {
  pull?: string;
  /** Absent while the app is in no space, since they are tried in one. */
  approvals?: Record<'spaces' | 'members' | 'hearing', string | undefined>;
};

export async function probe(settings: GchatSettings): Promise<Probes> {
  const google = new Google(settings);
  const { topic, subscription, account } = settings;
  const attempt = (call: () => Promise<unknown>, word: (error: unknown) => string): Promise<string | undefined> =>
    call().then(() => undefined, word);
  const unapproved = (scope: string) => (error: unknown) =>
    hasStatus(error, 403) ? needsApproval(scope) : messageOf(error);

  let name: string;
  try {
    const spaces = await listSpaces(google, AbortSignal.timeout(PROBE_TIMEOUT_MS));
    name = spaces.find(({ spaceType }) => spaceType === 'SPACE')?.name ?? '';
  } catch (error) {
    const fix = hasStatus(error, 403, 404) ? ' Enable the Google Chat API, and fill in its Configuration page.' : '';
    return { signIn: messageOf(error) + fix };
  }

  async function mayPull(resource: string): Promise<void> {
    const { subscriptions } = (await google.pubsub()).projects;
    const { data } = await subscriptions.testIamPermissions({ resource, requestBody: { permissions: [CONSUME] } });
    if (!data.permissions?.includes(CONSUME)) throw new Error('It may not be read.');
  }
  async function hearing(): Promise<string | undefined> {
    const list = async (): Promise<unknown> =>
      (await google.chat(HEARING_SCOPE)).spaces.messages.list({ parent: name, pageSize: 1 });
    const fault = await attempt(list, unapproved(HEARING_SCOPE));
    if (fault || !topic) return fault;
    const { subscriptions } = await google.events(HEARING_SCOPE);
    const dryRun = { validateOnly: true, requestBody: subscriptionTo(name, topic) };
    return attempt(
      () => subscriptions.create(dryRun).catch(unless(409)),
      (error) => hearingFault(error, topic),
    );
  }

  const grant = `${subscription} must exist, and ${account.email} must be a Pub/Sub Subscriber on it.`;
  const pull = subscription && (await mayPull(subscription).then(undefined, (error) => `${messageOf(error)} ${grant}`));
  if (!name) return { signIn: undefined, pull: pull || undefined };
  const [forSpaces, forMembers] = [await google.chat('chat.app.spaces'), await google.chat('chat.app.memberships')];
  const approvals = {
    spaces: await attempt(() => forSpaces.spaces.get({ name }), unapproved('chat.app.spaces')),
    members: await attempt(() => forMembers.spaces.members.list({ parent: name }), unapproved('chat.app.memberships')),
    hearing: await hearing(),
  };
  return { signIn: undefined, pull: pull || undefined, approvals };
}
