import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { Signer } from './artifact-link.ts';
import { Caller, Id, TimeMs } from './values.ts';

const SIGN_IN_LINK_LIFETIME_MS = 3600 * 1000;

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
