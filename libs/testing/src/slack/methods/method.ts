import type { Limit } from '../rate-limiter.ts';
import { grantedScopes, hasScope } from '../scopes.ts';
import type { Switches } from '../switches.ts';
import type { Wire } from '../wire-shapes.ts';
import type { Workspace } from '../workspace.ts';
import type { World } from '../world.ts';

/** Arguments as a form carries them: booleans, numbers and JSON are all strings. */
export type Args = Record<string, string | undefined>;

export interface Method {
  /** Left out where the scope depends on the kind of channel, and `run` checks it. */
  scope?: string;
  /** Slack ignores a JSON body sent to any other method. */
  acceptsJson?: true;
  limits(name: string, args: Args, switches: Switches): Limit[];
  /** Returns the response without `ok`, or throws a Refusal. */
  run(args: Args, world: World): Wire;
}

export type Methods = Record<string, Method>;

/** Becomes a 200 with `ok: false`. */
export class Refusal extends Error {
  readonly code: string;
  readonly details: Wire;

  constructor(code: string, details: Wire = {}) {
    super(code);
    this.code = code;
    this.details = details;
  }
}

const CALLS_PER_MINUTE = { 1: 1, 2: 20, 3: 50, 4: 100 };

export function tier(level: keyof typeof CALLS_PER_MINUTE): (name: string) => Limit[] {
  return (name) => [{ key: name, perMinute: CALLS_PER_MINUTE[level] }];
}

export function requireScope({ switches }: Workspace, scope: string): void {
  if (hasScope(switches, scope)) return;
  throw new Refusal('missing_scope', { needed: scope, provided: grantedScopes(switches).join(',') });
}

export function flag(value: string | undefined): boolean | undefined {
  return value === undefined ? undefined : value === 'true' || value === '1';
}
