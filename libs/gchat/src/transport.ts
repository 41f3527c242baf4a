import { EventEmitter } from 'node:events';
import { MAX_FILE_BYTES, PLATFORM_TIMEOUT_MS } from '@onedoor/contracts';
import { Agent, request } from 'undici';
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

const connections = new Agent({ maxResponseSize: MAX_FILE_BYTES });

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
  call.signal?.throwIfAborted();
  // An emitter and a timer cost far less than AbortSignal.timeout.
  const signal = new EventEmitter();
  const abort = (): boolean => signal.emit('abort');
  const timer = setTimeout(abort, timeout);
  call.signal?.addEventListener('abort', abort);
  try {
    const { statusCode, headers, body } = await request(params ? `${url}?${call.paramsSerializer?.(params)}` : url, {
      dispatcher: connections,
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: data === undefined ? undefined : JSON.stringify(data),
      signal,
    });
    if (statusCode >= 200 && statusCode < 300)
      return { data: await (call.responseType === 'arraybuffer' ? body.arrayBuffer() : body.json()) };
    const answer = (await body.json().catch(() => null)) as { error?: { message?: unknown } } | null;
    const retryAfterMs = Number(headers['retry-after']) * 1000;
    throw new GoogleError(
      statusCode,
      String(answer?.error?.message ?? ''),
      retryAfterMs > 0 ? retryAfterMs : undefined,
    );
  } finally {
    clearTimeout(timer);
    call.signal?.removeEventListener('abort', abort);
  }
}
