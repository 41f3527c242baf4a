import { createHmac } from 'node:crypto';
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

export class LateAnswerError extends Error {}

/** Rejects if the connection fails or the answer is late. */
export function postSigned(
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
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let head: Omit<EventResponse, 'body'>;
    let deadline: NodeJS.Timeout | undefined;
    const handler: Dispatcher.DispatchHandler = {
      // The deadline starts here because time spent waiting for one of our own connections is not the app's.
      onRequestStart(controller) {
        const giveUp = (): void => controller.abort(new LateAnswerError(`${url} did not answer within 3 s.`));
        deadline = setTimeout(giveUp, ACKNOWLEDGE_WITHIN_MS);
      },
      onResponseStart(_controller, status, headers) {
        head = { status, headers };
      },
      onResponseData: (_controller, chunk) => chunks.push(chunk),
      onResponseEnd() {
        clearTimeout(deadline);
        resolve({ ...head, body: Buffer.concat(chunks).toString() });
      },
      onResponseError(_controller, error) {
        clearTimeout(deadline);
        reject(error);
      },
    };
    dispatcher.dispatch({ origin, path: pathname + search, method: 'POST', headers, body }, handler);
  });
}
