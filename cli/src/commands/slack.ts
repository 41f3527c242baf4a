import { type Config, loadConfig } from '@onedoor/config';
import { OnedoorError } from '@onedoor/contracts';
import { creationLinkOf, Installations, installLinkOf, SLACK, uninstallApp, WORKSPACE_ID } from '@onedoor/slack';
import { z } from 'zod';
import { type ClientOptions, withClient } from '../client.ts';
import { parseFlag, print, printTable, remark } from '../output.ts';
import { manifestFor } from '../setup/slack.ts';

type Options = ClientOptions & { config?: string };

const Workspace = z
  .string()
  .trim()
  .toUpperCase()
  .regex(WORKSPACE_ID, 'must be an id such as T0123456789. It follows /client/ in the address of Slack in a browser');

export function printManifest(options: Options): void {
  const manifest = manifestFor(loadConfig({ file: options.config, runsAgents: false, withoutCredentials: true }));
  print(JSON.stringify(manifest, null, 2));
  remark(`\nThis link creates the app from it:\n${creationLinkOf(manifest)}`);
}

function oauthOf({ slack, url }: Config): { clientId: string; clientSecret: string; apiUrl: string; url: string } {
  if (slack?.clientId && slack.clientSecret && url)
    return { clientId: slack.clientId, clientSecret: slack.clientSecret, apiUrl: slack.apiUrl, url };
  throw new OnedoorError(
    'config.needs_oauth',
    'This needs url, slack.clientId and slack.clientSecret in the config, in place of slack.botToken.',
  );
}

export function printInstallLink(given: string, options: Options): Promise<void> {
  const workspace = parseFlag('The workspace', Workspace, given);
  const { url } = oauthOf(loadConfig({ file: options.config, runsAgents: false, secrets: [] }));
  return withClient(options, async ({ log }) => {
    remark(`Give this to someone who may install apps in ${workspace}. It works there alone, once, within 24 hours.`);
    print(installLinkOf(url, log.secrets, workspace, Date.now()));
  });
}

export function listWorkspaces(options: Options): Promise<void> {
  return withClient(options, async ({ log }) => {
    const installations = new Installations(log.secrets);
    await installations.follow();
    const rows = installations
      .all()
      .map(({ workspace, name, installedAtMs }) => [workspace, name, new Date(installedAtMs).toISOString()]);
    printTable(['ID', 'NAME', 'INSTALLED'], rows, 'No workspace has installed the app through OAuth.');
  });
}

export function uninstall(given: string, options: Options): Promise<void> {
  const workspace = parseFlag('The workspace', Workspace, given);
  const app = oauthOf(loadConfig({ file: options.config, runsAgents: false, secrets: ['slack.clientSecret'] }));
  return withClient(options, async ({ log, submit }) => {
    const installations = new Installations(log.secrets);
    await installations.follow();
    const installation = installations.get(workspace);
    if (!installation)
      throw new OnedoorError('not_found', `${workspace} has not installed the app. See "onedoor slack workspaces".`);
    await uninstallApp(app, installation.botToken);
    const happenedAtMs = Math.max(Date.now(), installation.installedAtMs);
    await submit<unknown, 'channel-provisioner'>('channel-provisioner', {
      type: 'presence.end',
      platform: SLACK,
      workspace,
      happenedAtMs,
    });
    await installations.forget(workspace, happenedAtMs);
    remark(`Removed the app from ${installation.name}, and deleted its token.`);
  });
}
