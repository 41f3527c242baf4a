import type { Config } from '@onedoor/config';
import { messageOf, OnedoorError } from '@onedoor/contracts';
import type { Log } from '@onedoor/log';
import {
  type Approval,
  approvalIn,
  authorizeUrlOf,
  exchangeCode,
  INSTALL_PATH,
  type Installations,
  type OAuthApp,
  REDIRECT_PATH,
  SLACK,
  scopesFor,
  uninstallApp,
} from '@onedoor/slack';
import type { Logger } from '@onedoor/telemetry';
import type { FastifyInstance } from 'fastify';

export interface InstallOptions {
  log: Log;
  installations: Installations;
  config(): Config;
  logger: Logger;
}

interface Query {
  Querystring: Record<string, unknown>;
}

const refusal = (message: string): OnedoorError => new OnedoorError('slack.install_refused', message);

/** Installing through OAuth. Both steps need the ticket that `onedoor slack install` made for that workspace. */
export async function slackInstallRoutes(app: FastifyInstance, options: InstallOptions): Promise<void> {
  const { log, installations, config, logger } = options;

  async function admit(ticket: unknown): Promise<{ oauth: OAuthApp; approval: Approval }> {
    const { slack, url } = config();
    if (!slack?.clientId || !slack.clientSecret || !url)
      throw refusal('Installing is not set up. It needs url, slack.clientId and slack.clientSecret in the config.');
    const approval = approvalIn(log.secrets, String(ticket), Date.now());
    if (!approval || (await installations.isSpent(approval)))
      throw refusal(
        'This install link is not valid, has expired, or has been used. An admin makes one with `onedoor slack install`.',
      );
    const { clientId, clientSecret, apiUrl } = slack;
    return { oauth: { clientId, clientSecret, apiUrl, redirectUrl: url.replace(/\/$/, '') + REDIRECT_PATH }, approval };
  }

  app.addHook('onRequest', async (_request, reply) => {
    reply
      .type('text/plain; charset=utf-8')
      .headers({ 'x-content-type-options': 'nosniff', 'cache-control': 'no-store' });
  });
  app.setErrorHandler((error, _request, reply) => {
    const isRefusal = error instanceof OnedoorError && error.code === 'slack.install_refused';
    reply
      .code(isRefusal ? 403 : 503)
      .type('text/plain; charset=utf-8')
      .send(messageOf(error));
  });

  app.get<Query>(INSTALL_PATH, async ({ query }, reply) => {
    const { oauth, approval } = await admit(query.ticket);
    const scopes = [...scopesFor(config().definitions).keys()];
    return reply.redirect(authorizeUrlOf(oauth, scopes, approval.workspace, String(query.ticket)));
  });

  app.get<Query>(REDIRECT_PATH, async ({ query }) => {
    const { oauth, approval } = await admit(query.state);
    if (typeof query.code !== 'string') throw refusal('The install was cancelled. Open the link again to retry.');
    const installation = await exchangeCode(oauth, query.code);
    const { workspace, name, installedAtMs } = installation;
    if (workspace !== approval.workspace) {
      // Uninstalling one that was approved earlier would take it away from its users.
      if (!(await installations.has(workspace))) await uninstallApp(oauth, installation.botToken).catch(() => {});
      throw refusal(
        `This link is for the workspace ${approval.workspace}, not for ${name} (${workspace}). Ask an admin for another.`,
      );
    }
    await installations.add(installation, approval);
    await log.commands.store('channel-provisioner', {
      body: { type: 'presence.resume', platform: SLACK, workspace, atMs: installedAtMs, installedAtMs },
    });
    logger.info({ workspace }, `Installed in the Slack workspace ${name}`);
    return `Installed in ${name}. Invite the bot to a channel and mention it, or send it a direct message.`;
  });
}
