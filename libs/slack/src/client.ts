import { EventEmitter } from 'node:events';
import { PLATFORM_TIMEOUT_MS } from '@onedoor/contracts';
import { type FetchFunction, LogLevel, WebClient } from '@slack/web-api';
import { Agent, type Dispatcher, request } from 'undici';

export interface SlackSettings {
  botToken: string;
  apiUrl: string;
}

type FetchRequestInit = Parameters<FetchFunction>[1];
type FetchResponse = Awaited<ReturnType<FetchFunction>>;

const connections = new Agent();

/** Twice as fast as the global fetch. It keeps the time limit itself, since the client's AbortSignal.timeout is costly. */
async function pooledFetch(timeoutMs: number, url: string | URL, init: FetchRequestInit = {}): Promise<FetchResponse> {
  const signal = new EventEmitter();
  const timer = setTimeout(() => signal.emit('abort'), timeoutMs);
  try {
    const response = await request(url, {
      dispatcher: connections,
      method: 'POST',
      headers: init.headers,
      body: init.body as string,
      signal,
    });
    // Read here, so that the connection is free again whatever the client does with the response.
    return responseOf(String(url), response, await response.body.text());
  } finally {
    clearTimeout(timer);
  }
}

function responseOf(
  url: string,
  { statusCode, statusText, headers }: Dispatcher.ResponseData,
  text: string,
): FetchResponse {
  return {
    ok: statusCode >= 200 && statusCode < 300,
    status: statusCode,
    statusText,
    url,
    headers: {
      get: (name) => headers[name.toLowerCase()]?.toString() ?? null,
      entries: () => Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
    },
    text: async () => text,
    json: async () => JSON.parse(text),
    arrayBuffer: () => new Blob([text]).arrayBuffer(),
  };
}

/** A client that neither retries nor queues: its own retries would double posts, and its queue would outlast deadlines. */
export function createClient({ botToken, apiUrl }: SlackSettings, timeoutMs: number = PLATFORM_TIMEOUT_MS): WebClient {
  return new WebClient(botToken, {
    slackApiUrl: apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    maxRequestConcurrency: Number.POSITIVE_INFINITY,
    allowAbsoluteUrls: false,
    logLevel: LogLevel.ERROR,
    fetch: (url, init) => pooledFetch(timeoutMs, url, init),
  });
}
