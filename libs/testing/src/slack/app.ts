import { randomUUID } from 'node:crypto';
import { jsonReply, type Reply } from './reply.ts';
import { grantedScopes } from './scopes.ts';
import type { Sockets } from './sockets.ts';
import type { ApiRequest } from './web-api.ts';
import type { World } from './world.ts';

export const APP_CREDENTIALS = {
  appToken: 'xapp-simulated',
  clientId: '1111.2222',
  clientSecret: 'simulated-client-secret',
};

/** What belongs to the app and not to one workspace: its sockets, OAuth, and the workspaces that it can be put in. */
export class App {
  readonly worlds: World[] = [];
  readonly #sockets: Sockets;
  readonly #grants = new Map<string, { world: World; redirectUri: string | null }>();
  readonly #uninstalled = new Set<World>();

  constructor(sockets: Sockets) {
    this.#sockets = sockets;
  }

  worldOf(token: string | undefined): World | undefined {
    return this.worlds.find((world) => world.workspace.identity.botToken === token && !this.#uninstalled.has(world));
  }

  /** A person answers the page at `authorizeUrl`. Gives the address that their browser is sent to. */
  authorize(world: World, authorizeUrl: string, allows: boolean): string {
    const asked = new URL(authorizeUrl).searchParams;
    const next = new URL(asked.get('redirect_uri') ?? '');
    next.searchParams.set('state', asked.get('state') ?? '');
    if (allows) {
      const code = randomUUID();
      this.#grants.set(code, { world, redirectUri: asked.get('redirect_uri') });
      next.searchParams.set('code', code);
    } else if (world.workspace.switches.deniedInstallGivesError) next.searchParams.set('error', 'access_denied');
    return next.href;
  }

  uninstall(world: World): void {
    this.#uninstalled.add(world);
  }

  /** Undefined for a method that belongs to a workspace. */
  answer({ method, args, token }: ApiRequest): Reply | undefined {
    const refuse = (error: string): Reply => jsonReply({ ok: false, error });
    if (method === 'apps.connections.open') {
      if (token === APP_CREDENTIALS.appToken) return jsonReply({ ok: true, url: this.#sockets.newUrl() });
      return refuse(this.worldOf(token) ? 'not_allowed_token_type' : 'invalid_auth');
    }
    if (method !== 'oauth.v2.access' && method !== 'apps.uninstall') return undefined;
    if (args.client_id !== APP_CREDENTIALS.clientId) return refuse('invalid_client_id');
    if (args.client_secret !== APP_CREDENTIALS.clientSecret) return refuse('bad_client_secret');
    if (method === 'apps.uninstall') {
      const world = this.worldOf(token);
      if (world) this.uninstall(world);
      return world ? jsonReply({ ok: true }) : refuse('invalid_auth');
    }

    const grant = this.#grants.get(args.code ?? '');
    if (!grant) return refuse('invalid_code');
    if (grant.redirectUri !== args.redirect_uri) return refuse('bad_redirect_uri');
    this.#grants.delete(args.code ?? '');
    this.#uninstalled.delete(grant.world);
    const { identity, switches } = grant.world.workspace;
    return jsonReply({
      ok: true,
      access_token: identity.botToken,
      token_type: 'bot',
      scope: grantedScopes(switches).join(),
      bot_user_id: identity.botUserId,
      app_id: identity.appId,
      team: { id: identity.teamId, name: `Workspace ${identity.teamId}` },
    });
  }
}
