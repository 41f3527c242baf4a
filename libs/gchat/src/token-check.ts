import type { GchatSettings } from '@onedoor/config';
import type { JWTPayload } from 'jose';
import type { Format } from './payloads.ts';
import { SigningKeys } from './signing-keys.ts';

const CHAT_ACCOUNT = 'chat@system.gserviceaccount.com';
const CHAT_CERTS_URL = `https://www.googleapis.com/service_accounts/v1/metadata/x509/${CHAT_ACCOUNT}`;
const ID_CERTS_URL = 'https://www.googleapis.com/oauth2/v1/certs';
const ID_ISSUERS = ['https://accounts.google.com', 'accounts.google.com'];
const CLOCK_TOLERANCE_SECONDS = 30;

interface Expected {
  keys: SigningKeys;
  issuers: string[];
  audience: string;
  email?: string;
  fix: string;
}

/** Gives the reason for refusing a request, which never holds the token. Throws if Google's keys cannot be had. */
export type TokenCheck = (header: string | undefined, format: Format, endpoint: string) => Promise<string | undefined>;

const shown = (claim: unknown): string => (JSON.stringify(claim) ?? 'missing').slice(0, 200);

function addOnAccountOf(projectNumber: string): string {
  return `service-${projectNumber}@gcp-sa-gsuiteaddons.iam.gserviceaccount.com`;
}

/** Each format of body has one kind of token that can vouch for it. */
export function createTokenCheck(settings: GchatSettings): TokenCheck {
  const { projectNumber, certsUrl, account, pushAccount = account.email } = settings;
  const [chatKeys, idKeys] = [new SigningKeys(certsUrl ?? CHAT_CERTS_URL), new SigningKeys(certsUrl ?? ID_CERTS_URL)];
  const loading = import('jose');

  function expectedOf(format: Format, audience: string): Expected {
    const idToken = (email: string, fix: string): Expected => ({
      ...{ keys: idKeys, issuers: ID_ISSUERS, audience, email },
      fix: `Check that url is the address that Google calls, and ${fix}.`,
    });
    if (format === 'add-on') return idToken(addOnAccountOf(projectNumber), 'check gchat.projectNumber');
    if (format === 'push') return idToken(pushAccount, "that gchat.pushAccount is the push subscription's account");
    if (settings.audience === 'url') return idToken(CHAT_ACCOUNT, "that gchat.audience matches the Chat app's setting");
    const fix = `Check gchat.projectNumber, and set the Chat app's "Authentication audience" to "Project number".`;
    return { keys: chatKeys, issuers: [CHAT_ACCOUNT], audience: projectNumber, fix };
  }

  return async (header, format, endpoint) => {
    const token = /^Bearer +(\S+)$/i.exec(header ?? '')?.[1];
    if (!token) return 'The request has no bearer token.';
    const { compactVerify, decodeJwt, decodeProtectedHeader } = await loading;
    let [claims, keyId]: [JWTPayload, unknown] = [{}, undefined];
    try {
      [claims, keyId] = [decodeJwt(token), decodeProtectedHeader(token).kid];
    } catch {
      return 'The bearer token is not a JWT.';
    }
    const expected = expectedOf(format, endpoint);
    const fault = claimsFault(claims, expected);
    if (fault) return fault;
    const key = typeof keyId === 'string' ? await expected.keys.get(keyId) : undefined;
    const signed = key && (await compactVerify(token, key, { algorithms: ['RS256'] }).catch(() => undefined));
    return signed ? undefined : "The token is not signed with one of Google's keys.";
  };
}

function claimsFault(claims: JWTPayload, { issuers, audience, email, fix }: Expected): string | undefined {
  const differs = (what: string, came: unknown, wanted: unknown): string =>
    `The token's ${what} is ${shown(came)}, and ${shown(wanted)} was expected. ${fix}`;
  if (claims.aud !== audience) return differs('audience', claims.aud, audience);
  if (!issuers.includes(claims.iss ?? '')) return differs('issuer', claims.iss, issuers[0]);
  if (email && claims.email !== email) return differs('account', claims.email, email);
  if (email && claims.email_verified !== true) return "The token's account is not verified.";
  const isLive = typeof claims.exp === 'number' && claims.exp + CLOCK_TOLERANCE_SECONDS > Date.now() / 1000;
  return isLive ? undefined : "The token has expired. If it is new, check this machine's clock.";
}
