import { PLATFORM_TIMEOUT_MS } from '@onedoor/contracts';
import { type FetchFunction, LogLevel, WebClient } from '@slack/web-api';
import { Agent, request } from 'undici';

export interface SlackSettings {
  botToken: string;
  apiUrl: string;
}

const connections = new Agent();

/** Twice as fast as the global fetch. */
const pooledFetch: FetchFunction = async (url, { headers: sent, body: form, signal } = {}) => {
  const { statusCode, statusText, headers, body } = await request(url, {
    dispatcher: connections,
    method: 'POST',
    headers: sent,
    body: form as string,
    signal,
  });
  // Read here, so that the connection is free again whatever the client does with the response.
  const text = await body.text();
  return {
    ok: statusCode >= 200 && statusCode < 300,
    status: statusCode,
    statusText,
    url: String(url),
    headers: {
      get: (name) => headers[name.toLowerCase()]?.toString() ?? null,
      entries: () => Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
    },
    text: async () => text,
    json: async () => JSON.parse(text),
    arrayBuffer: () => new Blob([text]).arrayBuffer(),
  };
};

/** A client that neither retries nor queues: its own retries would double posts, and its queue would outlast deadlines. */
export function createClient({ botToken, apiUrl }: SlackSettings, timeoutMs: number = PLATFORM_TIMEOUT_MS): WebClient {
  return new WebClient(botToken, {
    slackApiUrl: apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    maxRequestConcurrency: Number.POSITIVE_INFINITY,
    timeout: timeoutMs,
    allowAbsoluteUrls: false,
    logLevel: LogLevel.ERROR,
    fetch: pooledFetch,
  });
}
