import { createHmac } from 'node:crypto';
import { isSameSignature } from '@onedoor/contracts';

const REPLAY_WINDOW_SECONDS = 300;

export interface SignedRequest {
  timestamp: string | undefined;
  signature: string | undefined;
  /** As it came: parsing and serialising again would change Slack's escapes. */
  body: Buffer;
}

/** Says why a request is not from Slack, or nothing if it is. */
export function signatureFault(request: SignedRequest, signingSecret: string, nowMs: number): string | undefined {
  const { timestamp, signature, body } = request;
  if (!timestamp || !signature) return 'The request has no X-Slack-Signature or X-Slack-Request-Timestamp header.';
  if (!(Math.abs(nowMs / 1000 - Number(timestamp)) <= REPLAY_WINDOW_SECONDS)) {
    return `The request's timestamp is more than ${REPLAY_WINDOW_SECONDS} seconds from this machine's clock. Check the clock.`;
  }
  const digest = createHmac('sha256', signingSecret).update(`v0:${timestamp}:`).update(body).digest('hex');
  if (isSameSignature(signature, `v0=${digest}`)) return undefined;
  return "The signature does not match. Check that slack.signingSecret is the app's signing secret.";
}
