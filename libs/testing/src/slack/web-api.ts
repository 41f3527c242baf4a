import { type Args, Refusal, requireScope } from './methods/method.ts';
import { METHODS } from './methods/table.ts';
import type { RateLimiter } from './rate-limiter.ts';
import { jsonReply, type Reply, statusReply } from './reply.ts';
import { grantedScopes } from './scopes.ts';
import type { World } from './world.ts';

export interface ApiRequest {
  method: string;
  args: Args;
  token: string | undefined;
}

export function callMethod(world: World, limiter: RateLimiter | undefined, request: ApiRequest): Reply {
  const { workspace } = world;
  const { args, token } = request;
  const method = METHODS.get(request.method);
  if (!method) return jsonReply({ ok: false, error: 'unknown_method' });
  if (!token) return jsonReply({ ok: false, error: 'not_authed' });
  if (token !== workspace.identity.botToken) return jsonReply({ ok: false, error: 'invalid_auth' });

  const retryAfterSeconds = limiter?.admit(method.limits(request.method, args, workspace.switches), Date.now());
  if (retryAfterSeconds) return statusReply(429, retryAfterSeconds);

  const headers = { 'x-oauth-scopes': grantedScopes(workspace.switches).join(',') };
  try {
    if (method.scope) requireScope(workspace, method.scope);
    return jsonReply({ ok: true, ...method.run(args, world) }, headers);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return jsonReply({ ok: false, error: error.code, ...error.details }, headers);
  }
}
