import type { OwnSecret } from '@onedoor/config';
import type { Service } from './service-names.ts';

export interface Needs {
  /** The others in the config are not resolved, so their variables need not be set. */
  secrets: OwnSecret[];
  database: boolean;
  rootKey: boolean;
}

/** With the root key, since the tokens of an OAuth install, and who is who in Google Chat, are sealed. */
const CALLS_PLATFORMS: Needs = { secrets: ['slack.botToken', 'gchat.credentials'], database: true, rootKey: true };

/** What each service is trusted with when it runs apart. docker-compose.yml and deploy/ give it no more. */
export const NEEDS: Record<Service, Needs> = {
  coordinator: { secrets: [], database: true, rootKey: false },
  runner: CALLS_PLATFORMS,
  scheduler: CALLS_PLATFORMS,
  'channel-provisioner': CALLS_PLATFORMS,
  outbox: CALLS_PLATFORMS,
  'ingress-slack': {
    secrets: ['slack.signingSecret', 'slack.appToken', 'slack.clientSecret'],
    database: false,
    rootKey: true,
  },
  // It pulls from Pub/Sub, asks Google who a sender is, and seals people's addresses.
  'ingress-gchat': { secrets: ['gchat.credentials'], database: false, rootKey: true },
  web: { secrets: ['signIn.clientSecret', 'workflows.*.trigger.webhook.secret'], database: true, rootKey: true },
};
