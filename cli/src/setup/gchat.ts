import type { Config, GchatSettings } from '@onedoor/config';
import { endpointOf, probe } from '@onedoor/gchat';
import type { Finding, PlatformSetup } from './platform-setup.ts';

export const CONFIGURATION_PAGE = 'https://console.cloud.google.com/apis/api/chat.googleapis.com/hangouts-chat';

const KEY_FILE = 'service-account.json';
const SUBJECT = 'Google Chat';
const STILL_WORKS = 'Mentions and direct messages work without it';

export const gchatSetup: PlatformSetup = {
  secretFiles: [KEY_FILE],
  section: (url) => ({
    projectNumber: '${GCHAT_PROJECT_NUMBER}',
    credentials: `./${KEY_FILE}`,
    ...(!url && { topic: '${GCHAT_TOPIC}', subscription: '${GCHAT_SUBSCRIPTION}' }),
  }),
  variables: (url) => ({
    GCHAT_PROJECT_NUMBER: "The project's number, from the Cloud console's Welcome page",
    ...(!url && {
      GCHAT_TOPIC: 'The Pub/Sub topic (projects/PROJECT/topics/NAME)',
      GCHAT_SUBSCRIPTION: 'Its pull subscription (projects/PROJECT/subscriptions/NAME)',
    }),
  }),
  instructions: ({ url }) =>
    [
      'In the Google Cloud console (docs/google-chat.md has every step):',
      '1. Enable the Google Chat API in a project.',
      `2. Create a service account, and save its JSON key beside the config as ${KEY_FILE}.`,
      url
        ? `3. On the Chat API's Configuration page, choose "HTTP endpoint URL", and enter ${endpointOf(url)}. If it asks for an audience, choose "Project number".`
        : `3. Create a Pub/Sub topic and a pull subscription. On the Chat API's Configuration page, choose "Cloud Pub/Sub", and enter the topic.`,
    ].join('\n'),

  async check(config) {
    const { gchat } = config;
    if (!gchat) return [];
    const { signIn, pull, approvals } = await probe(gchat);
    if (signIn) return [{ subject: SUBJECT, verdict: 'fault', text: signIn }];
    const who = gchat.domains.length > 0 ? `. People outside ${gchat.domains.join(', ')} are outsiders` : '';
    const findings: Finding[] = [
      { subject: SUBJECT, verdict: 'ok', text: `signed in as ${gchat.account.email}${who}` },
      ...checkEndpoint(config, gchat),
    ];
    if (gchat.subscription) {
      const text = pull ?? `events can be pulled from ${gchat.subscription}`;
      findings.push({ subject: `${SUBJECT} Pub/Sub`, verdict: pull ? 'fault' : 'ok', text });
    }
    if (!approvals) {
      const text = "add the app to a space, and then the admin's approval can be checked";
      return [...findings, { subject: `${SUBJECT} scopes`, verdict: 'note', text }];
    }

    const { agents, types } = config.definitions;
    const definitions = [...Object.values(agents).map(({ definition }) => definition), ...Object.values(types)];
    const hasRooms = definitions.some(({ room }) => room);
    const listens = definitions.some(({ listen }) => listen?.length);
    const judge = (what: string, fault: string | undefined, isNeeded: boolean, well: string): Finding => ({
      subject: `${SUBJECT} ${what}`,
      verdict: fault ? (isNeeded ? 'fault' : 'note') : 'ok',
      text: fault ? `${fault} ${STILL_WORKS}` : well,
    });
    const noTopic = gchat.topic ? undefined : 'Set gchat.topic, so that messages with no mention are heard.';
    const deaf = [approvals.hearing, noTopic].filter(Boolean).join(' ');
    return [
      ...findings,
      judge('spaces', approvals.spaces, hasRooms, 'it may create spaces'),
      judge('members', approvals.members, hasRooms, 'it may add people to them'),
      judge('hearing', deaf, hasRooms || listens, 'it may hear all that is said in its spaces'),
    ];
  },
};

function checkEndpoint(
  { url }: Config,
  { connection, subscription, projectNumber, audience }: GchatSettings,
): Finding[] {
  if (connection === 'pubsub' && subscription) return [];
  const subject = `${SUBJECT} endpoint`;
  if (!url?.startsWith('https://')) {
    const text = 'Google must reach Onedoor over HTTPS. Set url to its public address, or set gchat.subscription';
    return [{ subject, verdict: 'fault', text }];
  }
  const classic = audience === 'url' ? 'that address' : `the project number, ${projectNumber}`;
  return [
    {
      subject,
      verdict: 'ok',
      text: `Google must call exactly ${endpointOf(url)}. A classic app's audience is ${classic}`,
    },
  ];
}
