import type { Config } from '@onedoor/config';
import { OnedoorError } from '@onedoor/contracts';
import type { Log } from '@onedoor/log';
import { creationLinkOf, Installations, manifestOf, probeAppToken, probeBotToken, scopesFor } from '@onedoor/slack';
import type { Finding, PlatformSetup } from './platform-setup.ts';

const NEEDS_URL =
  'Slack must reach Onedoor over HTTPS. Set url to its public address, such as https://onedoor.example.com';

function lacksUrl({ slack, url }: Config): boolean {
  return slack !== undefined && (!slack.appToken || !slack.botToken) && !url?.startsWith('https://');
}

/** With no `slack` section yet, the manifest is for Socket Mode, which needs nothing else. */
export function manifestFor(config: Config): object {
  const { slack, url, definitions } = config;
  if (lacksUrl(config)) throw new OnedoorError('config.needs_url', `${NEEDS_URL}.`);
  return manifestOf({ definitions, url, usesSocket: !slack || !!slack.appToken, usesOAuth: !!slack?.clientId });
}

export const slackSetup: PlatformSetup = {
  section: (url) => ({
    botToken: '${SLACK_BOT_TOKEN}',
    ...(url ? { signingSecret: '${SLACK_SIGNING_SECRET}' } : { appToken: '${SLACK_APP_TOKEN}' }),
  }),
  instructions: (config) =>
    `Open this link to create the Slack app, then press "Install to Workspace":\n\n${creationLinkOf(manifestFor(config))}`,
  variables: (url) => ({
    SLACK_BOT_TOKEN: 'The bot token (xoxb-…), from "Install App"',
    ...(url
      ? { SLACK_SIGNING_SECRET: 'The signing secret, from "Basic Information"' }
      : { SLACK_APP_TOKEN: 'An app-level token (xapp-…) with the scope connections:write, from "Basic Information"' }),
  }),

  async check(config, log) {
    const { slack } = config;
    if (!slack) return [];
    const findings = slack.botToken
      ? await checkToken(config, 'Slack', slack.botToken)
      : await checkInstallations(config, log);
    if (slack.appToken) {
      const fault = await probeAppToken(slack.appToken, slack.apiUrl);
      const text = fault?.cause ?? 'the app-level token can open a socket';
      findings.push({ subject: 'Slack Socket Mode', verdict: fault ? 'fault' : 'ok', text });
    }
    const connection = await log?.connections.get('slack');
    if (connection) {
      const text = connection.up ? `up, over ${connection.via}` : `down: ${connection.cause}`;
      findings.push({ subject: 'Slack connection', verdict: connection.up ? 'ok' : 'note', text });
    }
    // Events can come through a tunnel that the config does not name. An install cannot.
    if (lacksUrl(config))
      findings.push({ subject: 'url', verdict: slack.botToken ? 'note' : 'fault', text: NEEDS_URL });
    return findings;
  },
};

async function checkInstallations(config: Config, log: Log | undefined): Promise<Finding[]> {
  const subject = 'Slack';
  if (!log) return [{ subject, verdict: 'note', text: 'its workspaces can be checked once Onedoor runs' }];
  const installations = new Installations(log.secrets);
  await installations.follow();
  const fix = (workspace: string): string => `Run "onedoor slack install ${workspace}", and open the link`;
  const checks = installations
    .all()
    .map(({ workspace, botToken }) => checkToken(config, `Slack ${workspace}`, botToken, fix(workspace)));
  const findings = (await Promise.all(checks)).flat();
  if (installations.get(config.slack?.mainWorkspace)) return findings;
  const text = `the main workspace has not installed the app. ${fix('WORKSPACE_ID')}, or name another as slack.mainWorkspace`;
  return [...findings, { subject, verdict: 'fault', text }];
}

async function checkToken(config: Config, subject: string, botToken: string, fix?: string): Promise<Finding[]> {
  const found = await probeBotToken({ botToken, apiUrl: config.slack?.apiUrl ?? '' }, fix);
  if ('cause' in found) return [{ subject, verdict: 'fault', text: found.cause }];
  const missing = [...scopesFor(config.definitions)].filter(([scope]) => !found.scopes.includes(scope));
  const list = missing.map(([scope, purpose]) => `${scope} (for ${purpose})`).join(', ');
  const scopeFix = `Paste what "onedoor slack manifest" prints into the app's "App Manifest" page, and reinstall the app`;
  return [
    { subject, verdict: 'ok', text: `signed in to ${found.workspace} as @${found.bot}` },
    missing.length > 0
      ? { subject: `${subject} scopes`, verdict: 'fault', text: `the app lacks ${list}. ${scopeFix}` }
      : { subject: `${subject} scopes`, verdict: 'ok', text: 'it has all that the config needs' },
  ];
}
