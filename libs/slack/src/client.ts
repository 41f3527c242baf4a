import { PLATFORM_TIMEOUT_MS } from '@onedoor/contracts';
import { exchange } from '@onedoor/http';
import { type FetchFunction, LogLevel, WebClient } from '@slack/web-api';

export interface SlackSettings {
  botToken: string;
  apiUrl: string;
}

type FetchRequestInit = Parameters<FetchFunction>[1];
type FetchResponse = Awaited<ReturnType<FetchFunction>>;

/** The client's own time limit is an AbortSignal.timeout, which is costly. */
async function pooledFetch(timeoutMs: number, url: string | URL, init: FetchRequestInit = {}): Promise<FetchResponse> {
  const request = { method: 'POST', headers: init.headers, body: init.body as string, timeoutMs };
  const { status, headers, body } = await exchange(url, request);
  return {
    ok: status >= 200 && status < 300,
    status,
    statusText: '',
    url: String(url),
    headers: {
      get: (name) => headers[name.toLowerCase()]?.toString() ?? null,
      entries: () => Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
    },
    text: async () => body.toString(),
    json: async () => JSON.parse(body.toString()),
    arrayBuffer: async () => new Uint8Array(body).buffer,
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
