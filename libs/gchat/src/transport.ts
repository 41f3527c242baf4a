import { PLATFORM_TIMEOUT_MS } from '@onedoor/contracts';
import { exchange } from '@onedoor/http';
import { GoogleError, NotSentError } from './faults.ts';

/** A call as Google's client library has prepared it. */
export interface Call {
  url: string;
  method: string;
  params?: object;
  paramsSerializer?(params: object): string;
  data?: unknown;
  responseType?: string;
  timeout?: number;
  signal?: AbortSignal;
  startByMs?: number;
}

export interface AccessTokens {
  get(): Promise<string>;
  forget(token: string): void;
}

/**
 * Stands where the client library expects its credentials, so that it never looks for any by itself. It reaches one
 * origin, follows no redirect, and repeats a call only after a 401, once, with a new token.
 */
export function createTransport(rootUrl: string, tokens: AccessTokens): { request(call: Call): Promise<object> } {
  const root = `${new URL(rootUrl).origin}/`;
  return {
    async request(call) {
      if (!call.url.startsWith(root)) throw new NotSentError(`A call was addressed outside ${root}.`);
      const token = await tokens.get();
      try {
        return await send(call, token);
      } catch (error) {
        if (!(error instanceof GoogleError) || error.status !== 401) throw error;
        tokens.forget(token);
        return send(call, await tokens.get());
      }
    },
  };
}

async function send(call: Call, token: string): Promise<object> {
  const { url, method, params, data, timeout = PLATFORM_TIMEOUT_MS, startByMs = Infinity } = call;
  if (Date.now() > startByMs) throw new NotSentError('It could not be started in time.');
  const { status, headers, body } = await exchange(params ? `${url}?${call.paramsSerializer?.(params)}` : url, {
    method,
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: data === undefined ? undefined : JSON.stringify(data),
    timeoutMs: timeout,
    signal: call.signal,
  });
  if (status >= 200 && status < 300)
    return { data: call.responseType === 'arraybuffer' ? body : JSON.parse(body.toString()) };
  const retryAfterMs = Number(headers['retry-after']) * 1000;
  throw new GoogleError(status, detailOf(body), retryAfterMs > 0 ? retryAfterMs : undefined);
}

/** A proxy's error page is not JSON. */
function detailOf(body: Buffer): string {
  try {
    return String(JSON.parse(body.toString()).error.message ?? '');
  } catch {
    return '';
  }
}
