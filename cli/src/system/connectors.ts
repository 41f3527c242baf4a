import { GCHAT } from '@onedoor/gchat';
import { creationLinkOf, installLinkOf, SLACK } from '@onedoor/slack';
import type { Connector } from '@onedoor/web';
import { stringify } from 'yaml';
import { CONFIGURATION_PAGE, gchatSetup } from '../setup/gchat.ts';
import { manifestFor, slackSetup } from '../setup/slack.ts';
import type { Setting } from './setting.ts';

/** What the console's Connect button does, for each platform. */
export function connectorsOf({ config, log, platforms }: Setting): Record<string, Connector> {
  return {
    [SLACK]: {
      isInstalled: () => platforms(SLACK) !== undefined,
      asksWorkspace: () => config().slack?.clientId !== undefined,
      connect(workspace) {
        const { url, slack } = config();
        if (url && workspace && slack?.clientId) return { url: installLinkOf(url, log.secrets, workspace, Date.now()) };
        // As the manifest is: Socket Mode, unless the config has chosen HTTP.
        const eventsUrl = slack && !slack.appToken ? url : undefined;
        return {
          url: creationLinkOf(manifestFor(config())),
          variables: slackSetup.variables(eventsUrl),
          config: stringify({ slack: slackSetup.section(eventsUrl) }).trim(),
        };
      },
    },
    [GCHAT]: {
      isInstalled: () => true,
      asksWorkspace: () => false,
      connect: () => ({
        url: CONFIGURATION_PAGE,
        variables: gchatSetup.variables(config().url),
        config: stringify({ gchat: gchatSetup.section(config().url) }).trim(),
      }),
    },
  };
}
