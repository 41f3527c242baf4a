import type { Readable } from 'node:stream';
import { messageOf, OnedoorError, type RemoteSettings } from '@onedoor/contracts';
import { traceCarrier } from '@onedoor/telemetry/tracing';
import { Agent, buildConnector, type Dispatcher, request } from 'undici';
import { outcomeUnknown, remoteFailed, remoteRefused, tooLarge } from './faults.ts';

/** Room for a file of 50 MB in base64. */
const MAX_RESPONSE_BYTES = 100 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const MAX_EXCERPT_BYTES = 4096;

/** No byte of the request has left. */
class NotConnected extends Error {}

const connect = buildConnector({});
const dispatcher = new Agent({
  connect: (options, done) =>
    connect(options, (error, socket) =>
      error
        ? done(new NotConnected((error as NodeJS.ErrnoException).code ?? messageOf(error)), null)
        : done(null, socket),
    ),
  // No keep-alive: a request on a connection that the server has just closed would have an unknown outcome.
  pipelining: 0,
  // An agent may think in silence for as long as the run's timeout allows.
  headersTimeout: 0,
  bodyTimeout: 0,
});

/** HTTP to one remote agent. Errors name only the origin, since the rest of an address may hold a token. */
export class RemoteHttp {
  readonly url: URL;
  readonly hasHeaders: boolean;
  readonly #key: string;
  readonly #headers: Record<string, string>;

  constructor(key: 'a2a' | 'agui', { url, headers = {} }: RemoteSettings) {
    const parsed = URL.parse(url);
    if (!parsed || !/^https?:$/.test(parsed.protocol))
      throw new OnedoorError('remote.wrong_url', `${key}.url must be a URL that starts with https:// or http://.`);
    try {
      this.#headers = Object.fromEntries(new Headers(headers));
    } catch {
      // Not its own words, which quote the value.
      throw new OnedoorError('remote.bad_header', `${key}.headers has a name or value that HTTP does not allow.`);
    }
    this.url = parsed;
    this.hasHeaders = Object.keys(headers).length > 0;
    this.#key = key;
  }

  /** For the protocols' clients. It throws for an HTTP error, and bounds the body. */
  readonly fetch = async (address: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    let url = new URL(String(address));
    for (let redirects = 0; ; redirects++) {
      const { statusCode, headers, body } = await this.#request(url, init);
      const contentType = String(headers['content-type'] ?? '');
      if (statusCode < 300 && statusCode !== 204 && !contentType.includes('html'))
        return new Response(bounded(body), { headers: { 'content-type': contentType } });

      const excerpt = await excerptOf(body);
      // Some servers give a JSON-RPC error a status, and it is the error that says whether another version may do.
      if ([400, 404, 500, 501].includes(statusCode) && excerpt.includes('"jsonrpc"'))
        return new Response(excerpt, { status: statusCode });
      const keepsRequest = init.body ? statusCode === 307 || statusCode === 308 : statusCode < 400;
      const next = typeof headers.location === 'string' && URL.parse(headers.location, url.href);
      if (!next || !keepsRequest || redirects === MAX_REDIRECTS) throw this.#faultOf(url, statusCode, excerpt);
      url = next;
    }
  };

  wrongUrl(detail: string): OnedoorError {
    return new OnedoorError(
      'remote.wrong_url',
      `No ${this.#key === 'a2a' ? 'A2A' : 'AG-UI'} agent answers at ${this.#key}.url: ${detail}. The agent's owner can check the address.`,
    );
  }

  async #request(url: URL, { method = 'GET', headers, body, signal }: RequestInit): Promise<Dispatcher.ResponseData> {
    if (this.hasHeaders && url.origin !== this.url.origin) {
      throw new OnedoorError(
        'remote.other_origin',
        `The remote agent at ${this.url.origin} points to ${url.origin}, and ${this.#key}.headers go to no other origin. If you trust that one, put it in ${this.#key}.url.`,
      );
    }
    const all = { ...traceCarrier(), ...this.#headers, ...Object.fromEntries(new Headers(headers)) };
    return request(url, { dispatcher, method, headers: all, body: body as string, signal }).catch((error) => {
      if (!(error instanceof NotConnected)) throw error;
      throw new OnedoorError(
        'remote.unreachable',
        `Cannot reach the remote agent at ${url.origin} (${error.message}). Check that it is running, and that ${this.#key}.url is right.`,
        { retryable: true },
      );
    });
  }

  #faultOf({ origin }: URL, status: number, excerpt: string): OnedoorError {
    if (status === 401 || status === 403) {
      return new OnedoorError(
        status === 401 ? 'remote.unauthorised' : 'remote.forbidden',
        `The remote agent at ${origin} refused the credentials (HTTP ${status}). The agent's owner can check ${this.#key}.headers.`,
      );
    }
    if (status < 300) return this.wrongUrl(`${origin} gave a web page, or nothing`);
    if (status < 400 || [404, 405, 501].includes(status)) return this.wrongUrl(`${origin} gave HTTP ${status}`);
    if ([408, 429, 500, 503].includes(status)) return remoteFailed(`HTTP ${status} ${excerpt}`);
    // A gateway that lost the agent cannot say what the agent did.
    return status > 500 ? outcomeUnknown(`A gateway gave HTTP ${status}.`) : remoteRefused(`HTTP ${status} ${excerpt}`);
  }
}

/** Not a generator: Node 20 crashes when a response made from one is cancelled as it ends. */
function bounded(body: Readable): ReadableStream<Uint8Array> {
  const chunks = body.on('error', () => {})[Symbol.asyncIterator]();
  let bytes = 0;
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) return controller.close();
      bytes += value.length;
      if (bytes <= MAX_RESPONSE_BYTES) return controller.enqueue(value);
      body.destroy();
      throw tooLarge('response is over the limit of 100 MB');
    },
    cancel: () => void body.destroy(),
  });
}

/** The first chunk. The rest is not read. */
async function excerptOf(body: AsyncIterable<Buffer>): Promise<string> {
  for await (const chunk of body) return chunk.toString('utf8', 0, MAX_EXCERPT_BYTES).trim();
  return '';
}
