import { createClient, type SlackSettings } from './client.ts';
import { codeOf, faultOf } from './faults.ts';

const APP_TOKEN_FIX =
  'Set slack.appToken to an app-level token (xapp-…) with the scope connections:write, from the app\'s "Basic Information" page';
const BOT_TOKEN_FIX = 'Set slack.botToken to the token (xoxb-…) on the app\'s "Install App" page';
const TOKEN_REFUSED = /auth|token|account_inactive|missing_scope/;

export interface ProbeFault {
  cause: string;
  retryAfterMs?: number;
}

function probeFault(error: unknown, fix: string): ProbeFault {
  const [code = '', fault] = [codeOf(error), faultOf(error)];
  if (TOKEN_REFUSED.test(code)) return { cause: `Slack refused the token (${code}). ${fix}` };
  if (fault.kind === 'rate-limited') return { cause: 'Slack asked us to slow down', retryAfterMs: fault.retryAfterMs };
  return { cause: `${fault.cause} Check the network, and slack.apiUrl` };
}

/** Why Slack gave no address for a socket, with the fix. */
export function openingFault(error: unknown): ProbeFault {
  return probeFault(error, APP_TOKEN_FIX);
}

/** Asks for a socket's address and does not connect to it, so that no message is taken from a running system. */
export function probeAppToken(appToken: string, apiUrl: string): Promise<ProbeFault | undefined> {
  return createClient({ botToken: appToken, apiUrl })
    .apps.connections.open({})
    .then(() => undefined, openingFault);
}

export async function probeBotToken(
  settings: SlackSettings,
  fix: string = BOT_TOKEN_FIX,
): Promise<ProbeFault | { bot: string; workspace: string; scopes: string[] }> {
  try {
    const { bot_id: botId, user = '', team = '', ...rest } = await createClient(settings).auth.test();
    if (rest.is_enterprise_install)
      return { cause: 'Organisation-wide installs are not supported yet. Install the app in one workspace' };
    if (!botId) return { cause: `The token is not a bot's. ${fix}` };
    return { bot: user, workspace: team, scopes: rest.response_metadata?.scopes ?? [] };
  } catch (error) {
    return probeFault(error, fix);
  }
}
