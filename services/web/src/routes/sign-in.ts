import { randomBytes } from 'node:crypto';
import { isAdmin, isSameSignature, messageOf, nameOfCaller, SignInTicket, signatureOfTicket } from '@onedoor/contracts';
import { findSettings } from '@onedoor/db';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { type Api, type ApiContext, requireOpenDoor } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { endLogin, findCaller, refuseOtherSites, setCookie, startLogin, tokenOf } from '../sign-in/logins.ts';
import type { Checks } from '../sign-in/oidc.ts';

const OIDC_PATIENCE_MS = 600_000;
const oidc = () => import('../sign-in/oidc.ts');

const LoginView = z.object({
  provider: z.string().nullable().describe('The host of the OpenID Connect provider, if there is one.'),
  you: z.object({ name: z.string(), kind: z.enum(['person', 'app', 'operator']), admin: z.boolean() }).nullable(),
});
export type LoginView = z.infer<typeof LoginView>;

export function signInRoutes(api: Api, context: ApiContext): void {
  const { db, log } = context;

  api.get(
    '/login',
    { schema: { summary: 'Who you are, and how to sign in', security: [], response: { 200: LoginView } } },
    async (request) => {
      const [caller, issuer] = [await findCaller(context, request), context.signIn()?.issuer];
      const admin = !!caller && isAdmin(caller, await findSettings(db));
      const you = caller ? { name: nameOfCaller(caller), kind: caller.kind, admin } : null;
      return { provider: issuer ? new URL(issuer).host : null, you };
    },
  );

  const body = z.strictObject({ ticket: z.string().max(2000).describe('What follows "#" in a sign-in link.') });
  api.post('/login', { schema: { summary: 'Use a sign-in link', security: [], body } }, async (request, reply) => {
    refuseOtherSites(request);
    const [ticket = '', signature = ''] = request.body.ticket.split('.');
    if (!isSameSignature(signature, signatureOfTicket(log.secrets, ticket)))
      throw new Problem(
        403,
        'forbidden',
        'This link is not one that Onedoor gave out. Check that it was copied whole.',
      );
    const { holder, expiresAtMs } = SignInTicket.parse(JSON.parse(Buffer.from(ticket, 'base64url').toString()));
    if (expiresAtMs < Date.now())
      throw new Problem(403, 'forbidden', 'This link has expired. "onedoor sign-in" makes a new one.');
    requireOpenDoor(context);
    await startLogin(context, reply, { holder, via: 'link', proof: ticket });
    return reply.code(204).send();
  });

  api.delete('/login', { schema: { summary: 'Sign out', security: [] } }, async (request, reply) => {
    refuseOtherSites(request);
    if (await findCaller(context, request)) await endLogin(context, request, reply);
    return reply.code(204).send();
  });

  oidcRoutes(api, context);
}

function oidcRoutes(api: Api, context: ApiContext): void {
  const base = (): string => context.url().replace(/\/$/, '');
  const callback = (): string => `${base()}/api/v1/login/oidc/callback`;
  const checksOf = (seed: string): Checks => {
    const derive = (purpose: string): string => context.log.secrets.sign('oidc', `${purpose} ${seed}`);
    return { state: derive('state'), nonce: derive('nonce'), verifier: derive('verifier') };
  };
  // The page gets a word from a fixed list, so that nobody can put their own text on it through a link.
  const fail = (reply: FastifyReply, error: unknown): FastifyReply => {
    if (!(error instanceof Problem)) context.logger.warn(`A sign-in through the provider failed: ${messageOf(error)}`);
    return reply.redirect(`/sign-in?failed=${error instanceof Problem ? error.code : 'provider'}`);
  };

  const querystring = z.object({ next: z.string().max(2000).startsWith('/').catch('/') });
  const schema = { summary: 'Go to the OpenID Connect provider', security: [], querystring };
  api.get('/login/oidc', { schema }, async ({ query }, reply) => {
    const settings = context.signIn();
    if (!settings) throw new Problem(404, 'not_found', 'No provider is set up. Add "signIn" to the config.');
    const seed = `${randomBytes(32).toString('base64url')}${query.next}`;
    setCookie(context, reply, { purpose: 'oidc', token: seed, lifetimeMs: OIDC_PATIENCE_MS });
    return (await oidc()).authorizationUrl(settings, callback(), checksOf(seed)).then(
      (url) => reply.redirect(url),
      (error) => fail(reply, error),
    );
  });

  const back = { summary: 'Come back from the provider', security: [] };
  api.get('/login/oidc/callback', { schema: back }, async (request, reply) => {
    const [settings, seed] = [context.signIn(), tokenOf(context, request, 'oidc')];
    if (!settings || !seed) return reply.redirect('/sign-in?failed=stale');
    try {
      const answer = new URL(callback() + new URL(request.url, base()).search);
      const email = await (await oidc()).verifiedEmail(settings, answer, checksOf(seed));
      await startLogin(context, reply, { holder: { kind: 'person', email, member: true }, via: 'oidc', proof: seed });
      return reply.redirect(new URL(base() + seed.slice(seed.indexOf('/'))).href);
    } catch (error) {
      return fail(reply, error);
    }
  });
}
