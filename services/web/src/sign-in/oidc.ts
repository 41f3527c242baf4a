import type { SignIn } from '@onedoor/config';
import { Email } from '@onedoor/contracts';
import * as client from 'openid-client';
import { Problem } from '../problem.ts';

const TIMEOUT_SECONDS = 10;

/** What ties the provider's answer to the browser that asked. */
export interface Checks {
  state: string;
  nonce: string;
  verifier: string;
}

function discover({ issuer, clientId, clientSecret }: SignIn): Promise<client.Configuration> {
  // The config allows plain HTTP on loopback alone.
  const execute = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
  return client.discovery(new URL(issuer), clientId, clientSecret, undefined, { execute, timeout: TIMEOUT_SECONDS });
}

export async function authorizationUrl(settings: SignIn, callback: string, checks: Checks): Promise<string> {
  return client.buildAuthorizationUrl(await discover(settings), {
    redirect_uri: callback,
    scope: 'openid email',
    state: checks.state,
    nonce: checks.nonce,
    code_challenge: await client.calculatePKCECodeChallenge(checks.verifier),
    code_challenge_method: 'S256',
  }).href;
}

/** The address that the provider vouches for, if it is of an allowed domain. */
export async function verifiedEmail(settings: SignIn, answer: URL, checks: Checks): Promise<string> {
  const provider = await discover(settings);
  const tokens = await client.authorizationCodeGrant(provider, answer, {
    expectedState: checks.state,
    expectedNonce: checks.nonce,
    pkceCodeVerifier: checks.verifier,
  });
  const idToken = tokens.claims();
  const claims = idToken?.email
    ? idToken
    : await client.fetchUserInfo(provider, tokens.access_token, idToken?.sub ?? '');
  const email = Email.safeParse(claims.email).data;
  if (!email || String(claims.email_verified) !== 'true') throw new Problem(403, 'unverified', 'No verified address.');
  const domain = email.slice(email.indexOf('@') + 1);
  // Google also verifies a private account that was opened on a work address, and outlives the job. It has no `hd`.
  const isPrivateAccount = idToken?.iss === 'https://accounts.google.com' && !idToken.hd && domain !== 'gmail.com';
  if (!settings.domains.includes(domain) || isPrivateAccount)
    throw new Problem(403, 'domain', 'Not an allowed domain.');
  return email;
}
