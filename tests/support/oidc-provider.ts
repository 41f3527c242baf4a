import { createHash, generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { LoopbackServer } from '@onedoor/testing/slack/loopback-server';

const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** An OpenID Connect provider on loopback. It signs in whoever `claims` describes, and insists on PKCE. */
export async function startOidcProvider() {
  const server = new LoopbackServer();
  await server.start();
  const issuer = server.origin;
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const provider = {
    issuer,
    clientId: 'onedoor',
    clientSecret: 'the-oidc-client-secret',
    claims: {},
    close: () => server.stop(),
  };
  const grants = new Map();

  function tokensFor(form) {
    const asked = grants.get(form.get('code'));
    grants.delete(form.get('code'));
    const challenge = createHash('sha256').update(form.get('code_verifier')).digest('base64url');
    const isRight = form.get('client_secret') === provider.clientSecret && asked?.code_challenge === challenge;
    if (!isRight || asked.redirect_uri !== form.get('redirect_uri')) return undefined;
    const now = Math.floor(Date.now() / 1000);
    const claims = { iss: issuer, aud: provider.clientId, sub: '1', iat: now, exp: now + 60, nonce: asked.nonce };
    const body = `${encoded({ alg: 'RS256' })}.${encoded({ ...claims, ...provider.claims })}`;
    const signature = sign('sha256', Buffer.from(body), privateKey).toString('base64url');
    return { access_token: randomUUID(), token_type: 'Bearer', id_token: `${body}.${signature}` };
  }

  server.http.on('request', async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    const json = (value) =>
      response
        .writeHead(value ? 200 : 400, { 'content-type': 'application/json' })
        .end(JSON.stringify(value ?? { error: 'invalid_grant' }));
    if (pathname === '/token') return json(tokensFor(new URLSearchParams(await text(request))));
    if (pathname === '/keys') return json({ keys: [publicKey.export({ format: 'jwk' })] });
    if (pathname !== '/authorize')
      return json({
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        jwks_uri: `${issuer}/keys`,
      });
    const [asked, code] = [Object.fromEntries(searchParams), randomUUID()];
    grants.set(code, asked);
    response
      .writeHead(302, { location: `${asked.redirect_uri}?${new URLSearchParams({ code, state: asked.state })}` })
      .end();
  });
  return provider;
}
