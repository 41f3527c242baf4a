import { isSameSignature } from '@onedoor/contracts';
import type { Secrets } from '@onedoor/log';
import { INSTALL_PATH } from './oauth.ts';

type Signer = Pick<Secrets, 'sign'>;

export const TICKET_LIFETIME_MS = 24 * 3600_000;

/** An admin's approval that one workspace may install the app. It travels in the link, and as OAuth's `state`. */
export function makeTicket(signer: Signer, workspace: string, expiresAtMs: number): string {
  const claim = `${workspace}.${expiresAtMs}`;
  return `${claim}.${signer.sign('slack-install', claim)}`;
}

/** The workspace that a ticket approves, if we made it and it has not expired. */
export function approvedBy(signer: Signer, ticket: string, nowMs: number): string | undefined {
  const [workspace = '', expiry] = ticket.split('.');
  const isOurs = isSameSignature(ticket, makeTicket(signer, workspace, Number(expiry)));
  return isOurs && Number(expiry) > nowMs ? workspace : undefined;
}

export function installLinkOf(baseUrl: string, signer: Signer, workspace: string, nowMs: number): string {
  return `${baseUrl.replace(/\/$/, '')}${INSTALL_PATH}?ticket=${makeTicket(signer, workspace, nowMs + TICKET_LIFETIME_MS)}`;
}
