import { z } from 'zod';
import { event } from './event.ts';
import { OverrideTriggers, TriggersOverridden } from './triggers.ts';
import { Caller, Id, TimeMs } from './values.ts';

// What the coordinator keeps for the console: logins, overrides, and retries by hand.

const login = { loginId: Id, holder: Caller, via: z.enum(['link', 'oidc']), expiresAtMs: TimeMs };

export const consoleCommands = [
  OverrideTriggers,
  z.object({ type: z.literal('login.start'), ...login }),
  z.object({ type: z.literal('login.end'), loginId: Id }),
  z.object({ type: z.literal('run.retry'), caller: Caller, runId: Id }),
] as const;

export const consoleEvents = [
  TriggersOverridden,
  event('login.started', login),
  event('login.ended', { loginId: Id, holder: Caller }),
  event('run.retried', { runId: Id, retriedAs: Id, person: Id }),
] as const;

/** A signed-in browser, by the digest of its cookie. */
export interface LoginRow {
  holder: Caller;
  expiresAtMs: number;
}
