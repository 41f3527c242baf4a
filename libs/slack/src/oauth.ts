import { messageOf, OnedoorError } from '@onedoor/contracts';
import { createClient } from './client.ts';
import { codeOf } from './faults.ts';
import type { Installation } from './installations.ts';

export const REDIRECT_PATH = '/slack/oauth';

export interface OAuthApp {
  clientId: string;
  clientSecret: string;
  apiUrl: string;
  redirectUrl: string;
}

export function authorizeUrlOf(app: OAuthApp, scopes: string[], workspace: string, state: string): string {
  const query = {
    client_id: app.clientId,
    scope: scopes.join(),
    redirect_uri: app.redirectUrl,
    team: workspace,
    state,
  };
  return new URL(`/oauth/v2/authorize?${new URLSearchParams(query)}`, app.apiUrl).href;
}

const FIXES: Record<string, string> = {
  invalid_code: 'Open the install link again.',
  bad_redirect_uri: "Check that the app's redirect URL is the one that `onedoor slack manifest` prints.",
  invalid_client_id: 'Check slack.clientId.',
  bad_client_secret: 'Check slack.clientSecret.',
};

/** Trades Slack's code for the installation, whichever workspace that turns out to be. */
export async function exchangeCode(app: OAuthApp, code: string): Promise<Installation> {
  const refusal = (message: string): OnedoorError => new OnedoorError('slack.install_refused', message);
  const granted = await createClient({ botToken: '', apiUrl: app.apiUrl })
    .oauth.v2.access({ ...credentialsOf(app), code, redirect_uri: app.redirectUrl })
    .catch((error) => {
      const cause = codeOf(error) ?? messageOf(error);
      throw refusal(`Slack did not complete the install (${cause}). ${FIXES[cause] ?? FIXES.invalid_code}`);
    });
  const { team, access_token: botToken, scope = '' } = granted;
  if (granted.is_enterprise_install || !team?.id || !botToken)
    throw refusal('Organisation-wide installs are not supported yet. Install it in one workspace.');
  if (granted.refresh_token)
    throw refusal(
      'This app rotates its tokens, which Onedoor does not support. Create one from `onedoor slack manifest`.',
    );
  return {
    workspace: team.id,
    name: team.name ?? team.id,
    botToken,
    scopes: scope.split(','),
    installedAtMs: Date.now(),
  };
}

/** Removes the app from the token's workspace. A token that Slack has already revoked counts as done. */
export async function uninstallApp(app: Omit<OAuthApp, 'redirectUrl'>, botToken: string): Promise<void> {
  try {
    await createClient({ botToken, apiUrl: app.apiUrl }).apps.uninstall(credentialsOf(app));
  } catch (error) {
    if (!/^(invalid_auth|account_inactive|token_revoked)$/.test(codeOf(error) ?? '')) throw error;
  }
}

function credentialsOf(app: Omit<OAuthApp, 'redirectUrl'>): { client_id: string; client_secret: string } {
  return { client_id: app.clientId, client_secret: app.clientSecret };
}
