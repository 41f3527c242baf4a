import { isSameSignature, type Signer } from '@onedoor/contracts';

export const INSTALL_PATH = '/slack/install';

const TICKET_LIFETIME_MS = 24 * 3600_000;

export interface Approval {
  workspace: string;
  expiresAtMs: number;
}

/** An admin's approval that one workspace may install the app. It travels in the link, and as OAuth's `state`. */
export function makeTicket(signer: Signer, workspace: string, expiresAtMs: number): string {
  const claim = `${workspace}.${expiresAtMs}`;
  return `${claim}.${signer.sign('slack-install', claim)}`;
}

/** What a ticket approves, if we made it and it has not expired. */
export function approvalIn(signer: Signer, ticket: string, nowMs: number): Approval | undefined {
  const [workspace = '', expiry] = ticket.split('.');
  const expiresAtMs = Number(expiry);
  const isOurs = isSameSignature(ticket, makeTicket(signer, workspace, expiresAtMs));
  return isOurs && expiresAtMs > nowMs ? { workspace, expiresAtMs } : undefined;
}

export function installLinkOf(baseUrl: string, signer: Signer, workspace: string, nowMs: number): string {
  return `${baseUrl.replace(/\/$/, '')}${INSTALL_PATH}?ticket=${makeTicket(signer, workspace, nowMs + TICKET_LIFETIME_MS)}`;
}
