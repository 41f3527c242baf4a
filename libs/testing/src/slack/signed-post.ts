import { createHmac } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Dispatcher } from 'undici';

export interface Signing {
  secret: string;
  timestampSeconds?: number;
  retryNum?: number;
  retryReason?: string;
}

export interface EventResponse {
  status: number;
  body: string;
  headers: Record<string, string | string[] | undefined>;
}

// Real time at any speed: the app under test runs no faster when the simulator's clock does.
const ACKNOWLEDGE_WITHIN_MS = 3000;

/** Slack escapes slashes, which breaks the signature for a receiver that parses and serialises again. */
export function serialise(value: unknown): string {
  return JSON.stringify(value).replaceAll('/', '\\/');
}

/** Rejects if there is no connection, or with the code `UND_ERR_ABORTED` if the answer is late. */
export async function postSigned(
  dispatcher: Dispatcher,
  url: string,
  body: string | Uint8Array,
  { secret, timestampSeconds = Math.floor(Date.now() / 1000), retryNum, retryReason = 'http_timeout' }: Signing,
): Promise<EventResponse> {
  const { origin, pathname, search } = new URL(url);
  const signature = createHmac('sha256', secret).update(`v0:${timestampSeconds}:`).update(body).digest('hex');
  const headers = {
    'content-type': 'application/json',
    'x-slack-request-timestamp': String(timestampSeconds),
    'x-slack-signature': `v0=${signature}`,
    ...(retryNum ? { 'x-slack-retry-num': String(retryNum), 'x-slack-retry-reason': retryReason } : {}),
  };
  // undici takes an emitter as a signal, which costs far less per request than an AbortSignal.
  const signal = new EventEmitter();
  const deadline = setTimeout(() => signal.emit('abort'), ACKNOWLEDGE_WITHIN_MS);
  try {
    const response = await dispatcher.request({
      origin,
      path: pathname + search,
      method: 'POST',
      headers,
      body,
      signal,
    });
    return { status: response.statusCode, headers: response.headers, body: await response.body.text() };
  } finally {
    clearTimeout(deadline);
  }
}
