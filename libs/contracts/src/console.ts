import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { Signer } from './artifact-link.ts';
import { event } from './event.ts';
import { OverrideTriggers, TriggersOverridden } from './triggers.ts';
import { Caller, Id, TimeMs } from './values.ts';

// What the coordinator keeps for the console: logins, overrides, retries by hand, and the figures of each minute.

export const SIGN_IN_LINK_LIFETIME_MS = 3600 * 1000;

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

export const SignInTicket = z.object({ holder: Caller, expiresAtMs: TimeMs, nonce: Id });

export function signatureOfTicket(signer: Signer, ticket: string): string {
  return signer.sign('sign-in', ticket);
}

/** The ticket is in the fragment, so it reaches no access log, and a link preview cannot use it up. */
export function signInLink(baseUrl: string, signer: Signer, holder: Caller, nowMs: number): string {
  const nonce = randomBytes(9).toString('base64url');
  const json = JSON.stringify({ holder, expiresAtMs: nowMs + SIGN_IN_LINK_LIFETIME_MS, nonce });
  const ticket = Buffer.from(json).toString('base64url');
  return `${baseUrl.replace(/\/$/, '')}/sign-in#${ticket}.${signatureOfTicket(signer, ticket)}`;
}

/** The runs that finished in one minute. Its key is that minute since 1970. */
export interface MinuteRow {
  completed: number;
  failed: number;
  cancelled: number;
  tokens: number;
  cost: number;
  /** Completed runs, counted by the band of their duration. */
  durations: Record<number, number>;
}

/** A band is a fifth wider than the one before, so a percentile is off by a tenth at most. */
const BAND_GROWTH = 1.2;

export const bandOfDuration = (durationMs: number): number =>
  Math.round(Math.log(Math.max(1, durationMs)) / Math.log(BAND_GROWTH));
export const durationMsOfBand = (band: number): number => Math.round(BAND_GROWTH ** band);
export const minuteOf = (timeMs: number): number => Math.floor(timeMs / 60_000);

/** A chat message, as a platform reads it from a link. */
export interface LinkedMessage {
  /** The key of the command that it became. */
  key: string;
  room: string;
  messageId: string;
  sentAtMs?: number;
}

/** Undefined for a link that is not this platform's. */
export type LinkReader = (link: URL) => LinkedMessage | undefined;
