import { randomBytes } from 'node:crypto';
import { type Caller, digestOf, hashOfApiKey, idOfApiKey } from '@onedoor/contracts';
import { type Database, findRow } from '@onedoor/db';
import { parse, serialize } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type ApiContext, submit } from '../api-context.ts';
import { Problem } from '../problem.ts';

const LOGIN_LIFETIME_MS = 7 * 24 * 3600 * 1000;
/** Another site cannot make a browser send this header, since the API allows no other origin. */
const CONSOLE_HEADER = 'x-onedoor-console';

/** Browsers share cookies between the ports of a host, so over plain HTTP the name holds the port. */
function nameOfCookie(context: ApiContext, purpose: string): string {
  const { protocol, port } = new URL(context.url());
  return protocol === 'https:' ? `__Host-onedoor-${purpose}` : `onedoor-${purpose}-${port}`;
}

export function setCookie(
  context: ApiContext,
  reply: FastifyReply,
  { purpose, token, lifetimeMs }: { purpose: string; token: string; lifetimeMs: number },
): void {
  const name = nameOfCookie(context, purpose);
  const options = { httpOnly: true, sameSite: 'lax', path: '/', secure: name.startsWith('__Host-') } as const;
  reply.header('set-cookie', serialize(name, token, { ...options, maxAge: lifetimeMs / 1000 }));
}

export function tokenOf(context: ApiContext, request: FastifyRequest, purpose: string): string | undefined {
  return parse(request.headers.cookie ?? '')[nameOfCookie(context, purpose)];
}

export function refuseOtherSites({ method, headers }: FastifyRequest): void {
  if (method === 'GET' || method === 'HEAD' || headers[CONSOLE_HEADER]) return;
  throw new Problem(403, 'forbidden', `A change that relies on a cookie must carry the header ${CONSOLE_HEADER}.`);
}

async function callerOfKey(db: Database, key: string): Promise<Caller> {
  const hash = hashOfApiKey(key);
  const row = await findRow(db, 'api_keys', idOfApiKey(hash));
  if (row?.hash !== hash || row.revoked)
    throw new Problem(401, 'unauthenticated', 'This API key is unknown or revoked. Make a new one.');
  return row.holder;
}

/** A key or a login is looked up on every request, so that ending it takes effect at once. */
export async function findCaller(context: ApiContext, request: FastifyRequest): Promise<Caller | undefined> {
  const key = /^Bearer +(\S+)\s*$/i.exec(request.headers.authorization ?? '')?.[1];
  if (key) return callerOfKey(context.db, key);
  const token = tokenOf(context, request, 'login');
  const login = token ? await findRow(context.db, 'logins', digestOf(token)) : undefined;
  if (!login || login.expiresAtMs < Date.now()) return undefined;
  refuseOtherSites(request);
  return login.holder;
}

export async function authenticate(context: ApiContext, request: FastifyRequest): Promise<Caller> {
  const caller = await findCaller(context, request);
  if (caller) return caller;
  const fix = 'Sign in, or send "Authorization: Bearer KEY". "onedoor keys create --user EMAIL" makes a key.';
  throw new Problem(401, 'unauthenticated', fix);
}

/** `proof` is the command's key, so the log itself refuses a second login from the same link. */
export async function startLogin(
  context: ApiContext,
  reply: FastifyReply,
  { holder, via, proof }: { holder: Caller; via: 'link' | 'oidc'; proof: string },
): Promise<void> {
  const token = randomBytes(32).toString('base64url');
  const loginId = digestOf(token);
  const body = { type: 'login.start', loginId, holder, via, expiresAtMs: Date.now() + LOGIN_LIFETIME_MS } as const;
  await submit(context, body, { key: `login:${digestOf(proof)}`, fingerprint: loginId }).catch((error) => {
    const used = error instanceof Problem && error.code === 'key_reused';
    throw used ? new Problem(403, 'forbidden', 'This link has been used. "onedoor sign-in" makes a new one.') : error;
  });
  setCookie(context, reply, { purpose: 'login', token, lifetimeMs: LOGIN_LIFETIME_MS });
}

export async function endLogin(context: ApiContext, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const token = tokenOf(context, request, 'login');
  if (token) await submit(context, { type: 'login.end', loginId: digestOf(token) });
  setCookie(context, reply, { purpose: 'login', token: '', lifetimeMs: 0 });
}
