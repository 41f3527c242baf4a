import type { GchatSettings } from '@onedoor/config';
import { messageOf, PLATFORM_TIMEOUT_MS } from '@onedoor/contracts';
import { GoogleError, NotSentError } from './faults.ts';
import type { AccessTokens } from './transport.ts';

const TOKEN_URL = 'https://oauth2.googleapis.com/token';
const SCOPE_REFUSALS = /^(invalid_scope|unauthorized_client|access_denied)/;

export type Scope = 'chat.bot' | 'chat.app.spaces' | 'chat.app.memberships' | 'chat.app.messages.readonly' | 'pubsub';

/** One for each scope, so that a scope that no admin has approved spoils no other. */
export async function accessTokensFor(
  { account, tokenUrl = TOKEN_URL }: GchatSettings,
  scope: Scope,
): Promise<AccessTokens> {
  const { auth } = await import('googleapis/build/src/apis/chat/index.js');
  const signIn = (): InstanceType<typeof auth.JWT> =>
    new auth.JWT({
      email: account.email,
      key: account.key,
      scopes: [`https://www.googleapis.com/auth/${scope}`],
      transporterOptions: {
        // The library's own address is fixed. Whatever it asks for goes to ours, and nowhere else.
        fetchImplementation: (_url, { method, headers, body } = {}) =>
          fetch(tokenUrl, {
            method,
            headers,
            body,
            redirect: 'error',
            signal: AbortSignal.timeout(PLATFORM_TIMEOUT_MS),
          }),
      },
    });
  let client = signIn();
  return {
    async get() {
      try {
        return (await client.getAccessToken()).token ?? '';
      } catch (error) {
        const cause = messageOf(error);
        if (scope !== 'chat.bot' && SCOPE_REFUSALS.test(cause)) throw new GoogleError(403, cause);
        throw new NotSentError(`Google gave ${account.email} no access token (${cause}). Check gchat.credentials.`);
      }
    },
    forget(token) {
      if (client.credentials.access_token === token) client = signIn();
    },
  };
}
