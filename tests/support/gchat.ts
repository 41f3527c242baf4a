import { startGchatSimulator } from '@onedoor/testing/gchat/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { afterAll, beforeAll } from 'vitest';
import { ANN, BOB, shareOnedoor } from './onedoor.ts';

export const PUBLIC_URL = 'https://onedoor.example.com';
export const [SPACE, DM, SHARED] = ['spaces/S1', 'spaces/D1', 'spaces/X1'];
export const EVE = 'eve@example.org';

/** It knows Ann (users/1), Bob (users/2) and Eve of another organisation (users/3), the space S1, Ann's DM and a shared space. */
export async function startGchat(options) {
  const gchat = await startGchatSimulator(options);
  const { world } = gchat;
  world.people.set('users/1', { name: 'users/1', displayName: 'Ann', email: ANN });
  world.people.set('users/2', { name: 'users/2', displayName: 'Bob', email: BOB });
  world.people.set('users/3', { name: 'users/3', displayName: 'Eve', email: EVE, external: true });
  world.addSpace({ name: SPACE, displayName: 'General', members: ['users/1', 'users/2'] });
  world.addSpace({ name: DM, spaceType: 'DIRECT_MESSAGE', members: ['users/1'] });
  world.addSpace({ name: SHARED, displayName: 'Shared', members: ['users/1', 'users/3'], externalUserAllowed: true });
  gchat.events.endpoint = `${PUBLIC_URL}/gchat/events`;

  return Object.assign(gchat, {
    /** Adds Google Chat to the options of `startOnedoor`. */
    into: ({ config, files, secrets = [], ...rest } = {}) => ({
      ...rest,
      config: { url: PUBLIC_URL, gchat: { ...gchat.section, credentials: './service-account.json' }, ...config },
      files: { 'service-account.json': gchat.keyFile, ...files },
      secrets: [
        gchat.api.accountKey.privatePem.split('\n')[2],
        'ya29.',
        'simulated-config-token',
        'simulated-id-token',
        ...secrets,
      ],
    }),
    reach: (onedoor) => (gchat.events.deliverTo = `${onedoor.url}/gchat/events`),
    subscribed: (space = SPACE) => waitFor(() => world.subscriptionTo(space)?.state === 'ACTIVE'),
    /** Says something, and gives its thread once it is acknowledged. */
    async say(text, where = {}) {
      const { thread, acknowledged } = gchat.actions.say({ space: SPACE, user: ANN, text, ...where });
      if (!(await acknowledged)) throw new Error(`Not acknowledged: ${text}`);
      return thread;
    },
    mention: (text, where) => gchat.say(`@Onedoor ${text}`, where),
    /** Waits until a thread has this many replies, and gives the text of all that it has. */
    async answers(thread, count = 1, space = thread.split('/threads')[0]) {
      await waitFor(() => gchat.replies(space, thread || undefined).length >= count);
      return gchat.replies(space, thread || undefined).map(textOf);
    },
    callsTo: (method) => gchat.api.calls.filter((call) => call.method === method),
  });
}

/** Without the agent's name. */
export const textOf = ({ text }) => text.replace(/^\*\*.+\*\*\n\n/, '');

/** As `shareOnedoor`, with Google Chat too. */
export function shareWithGchat(simulator, options) {
  let gchat;
  afterAll(() => gchat?.close());
  const shared = shareOnedoor(async () => {
    gchat = await startGchat(simulator);
    return gchat.into(options);
  });
  beforeAll(async () => {
    Object.assign(shared.current, { gchat });
    gchat.reach(shared.current);
    await gchat.subscribed();
  });
  return shared;
}
