import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { SigningKey } from './keys.ts';
import { Quotas } from './quotas.ts';
import type { Route } from './route.ts';
import { ACCOUNT, ApiError, newId, type World } from './world.ts';

const SCOPE_PREFIX = 'https://www.googleapis.com/auth/';
// Making a key is slow, so a process's simulators share these.
const [ACCOUNT_KEY, GOOGLE_KEY] = [new SigningKey(), new SigningKey()];

export interface Call {
  method: string;
  name: string;
  query: Record<string, string>;
  body: unknown;
  atMs: number;
  status?: number;
  fault?: Injection['fault'];
}

export interface Injection {
  method: string;
  /** 1 unless given. */
  times?: number;
  when?(call: Call): boolean;
  fault: { kind: 'drop' | 'accept-and-drop' | 'accept-and-500' } | { kind: 'status'; status: number };
}

/** Google's side of every call: the token endpoint, the public keys and the APIs. */
export class Api {
  readonly calls: Call[] = [];
  readonly accountKey = ACCOUNT_KEY;
  /** The first signs. The others are still published. */
  readonly googleKeys: SigningKey[] = [GOOGLE_KEY];
  /** The scope of each access token that is valid. */
  readonly tokens = new Map<string, string>();
  readonly #injections = new Set<Injection & { times: number }>();
  readonly #quotas = new Quotas();
  readonly #world: World;
  readonly #routes: Route[];

  constructor(world: World, routes: Route[]) {
    this.#world = world;
    this.#routes = routes;
  }

  /** Gives the function that removes it. */
  inject(injection: Injection): () => void {
    const entry = { times: 1, ...injection };
    this.#injections.add(entry);
    return () => void this.#injections.delete(entry);
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://simulator');
    const sent = await text(request);
    const route = this.#routes.find(({ verb, path }) => verb === request.method && path.test(pathname));
    const call: Call = {
      method: route?.method ?? pathname.slice(1),
      name: decodeURIComponent(route?.path.exec(pathname)?.[1] ?? ''),
      query: Object.fromEntries(searchParams),
      body: route && sent.startsWith('{') ? JSON.parse(sent) : undefined,
      atMs: Date.now(),
    };
    this.calls.push(call);
    const gone = new AbortController();
    response.once('close', () => gone.abort());
    const perform = async (): Promise<[number, unknown]> => {
      try {
        if (call.method === 'token') return this.#grant(new URLSearchParams(sent));
        if (call.method === 'certs')
          return [200, Object.fromEntries(this.googleKeys.map(({ id, publicPem }) => [id, publicPem]))];
        if (!route) throw new ApiError(404, 'The simulator has no such method.');
        this.#admit(route, call, request.headers.authorization);
        return [200, await route.handle(this.#world, { ...call, body: call.body as never, signal: gone.signal })];
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        return [error.code, error.body];
      }
    };

    const fault = this.#takeFault(call);
    call.fault = fault;
    if (fault?.kind.startsWith('accept')) await perform();
    if (fault?.kind.endsWith('drop')) return void response.destroy();
    const injected = fault && new ApiError(fault.kind === 'status' ? fault.status : 500, 'An injected fault.');
    const [status, body] = injected ? [injected.code, injected.body] : await perform();
    call.status = status;
    if (status === 429 && this.#world.options.retryAfterHeader) response.setHeader('retry-after', '1');
    if (call.method === 'certs') response.setHeader('cache-control', 'public, max-age=3600');
    if (body instanceof Uint8Array) response.end(body);
    else response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }

  #takeFault(call: Call): Injection['fault'] | undefined {
    const entry = [...this.#injections].find(({ method, when }) => method === call.method && (when?.(call) ?? true));
    if (entry && --entry.times === 0) this.#injections.delete(entry);
    return entry?.fault;
  }

  #isApproved(scope: string): boolean {
    return this.#world.options.approved || !scope.startsWith('chat.app.');
  }

  #grant(form: URLSearchParams): [number, object] {
    const claims = this.accountKey.read(form.get('assertion') ?? '');
    const isBearerGrant = form.get('grant_type') === 'urn:ietf:params:oauth:grant-type:jwt-bearer';
    if (!isBearerGrant || claims?.iss !== ACCOUNT)
      return [400, { error: 'invalid_grant', error_description: 'Invalid JWT Signature.' }];
    const scope = String(claims.scope).replace(SCOPE_PREFIX, '');
    if (!this.#isApproved(scope) && this.#world.options.unapprovedScopeFails === 'token')
      return [400, { error: 'invalid_scope', error_description: 'The scope is not allowed.' }];
    const token = `ya29.simulated-${newId()}`;
    this.tokens.set(token, scope);
    return [200, { access_token: token, expires_in: 3599, token_type: 'Bearer' }];
  }

  #admit({ scopes, quota }: Route, { name }: Call, authorization = ''): void {
    const scope = this.tokens.get(authorization.replace('Bearer ', ''));
    if (!scope) throw new ApiError(401, 'Request had invalid authentication credentials.');
    if (!scopes.includes(scope)) throw new ApiError(403, 'Request had insufficient authentication scopes.');
    if (!this.#isApproved(scope))
      throw new ApiError(403, "This organization's administrator restricts this Chat app from performing this action.");
    if (quota) this.#quotas.spend(this.#world, quota, name.split('/', 2).join('/'));
  }
}
