import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { App } from './app.ts';
import { download } from './downloads.ts';
import { type Fault, type Faults, suffer } from './faults.ts';
import type { Args } from './methods/method.ts';
import { METHODS } from './methods/table.ts';
import { receiveUpload, UPLOAD_PATH } from './methods/uploading.ts';
import { parseJson } from './parse-json.ts';
import type { RateLimiter } from './rate-limiter.ts';
import type { Reply } from './reply.ts';
import type { Timers } from './timers.ts';
import { type ApiRequest, callMethod } from './web-api.ts';
import type { World } from './world.ts';

export interface Call {
  /** A Web API method, or `download` or `upload` with the `path` as its argument. */
  method: string;
  args: Args;
  atMs: number;
  /**
   * What Slack did, whatever the client heard: `ok`, an error code, `http_429` and the like, `not_json`,
   * `sign_in_page`, `dropped`, or `pending` while it is delayed.
   */
  outcome: string;
  fault?: Fault['kind'];
}

interface Parts {
  app: App;
  limiter: RateLimiter | undefined;
  faults: Faults;
  timers: Timers;
  calls: Call[];
}

const API_PATH = '/api/';

export function handleRequests({ app, limiter, faults, timers, calls }: Parts): RequestListener {
  async function answer(request: ApiRequest, response: ServerResponse): Promise<void> {
    const { method, args, token } = request;
    const fault = faults.take(method, args);
    const call: Call = { method, args, atMs: Date.now(), outcome: 'pending', fault: fault?.kind };
    calls.push(call);
    const perform = (): Reply => {
      const world = app.worldOf(token);
      // An unknown token meets the first workspace, which refuses it.
      const home = world ?? (app.worlds[0] as World);
      const reply =
        app.answer(request) ??
        (method === 'upload' ? receiveUpload(home.workspace, args) : undefined) ??
        (method === 'download'
          ? download(home.workspace, args.path ?? '', token)
          : callMethod(home, limiter, world ? request : { ...request, token: token && 'unknown' }));
      call.outcome = reply.outcome;
      return reply;
    };
    const reply = fault ? await suffer(fault, perform, (durationMs) => timers.wait(durationMs)) : perform();
    if (call.outcome === 'pending') call.outcome = typeof reply === 'string' ? 'dropped' : reply.outcome;
    if (reply === 'hang') return;
    if (reply === 'drop') response.destroy();
    else {
      const headers = { ...reply.headers, 'content-length': Buffer.byteLength(reply.body) };
      response.writeHead(reply.status, headers).end(reply.body);
    }
  }

  return (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    // Anything thrown here is a bug in the simulator or in a test's listener, and surfaces as an unhandled rejection.
    request.on('end', () => answer(parseRequest(request, Buffer.concat(chunks)), response));
  };
}

function parseRequest({ url = '', headers }: IncomingMessage, bytes: Buffer): ApiRequest {
  const [path = '', query = ''] = url.split(/\?(.*)/);
  const bearer = headers.authorization?.match(/^Bearer (.+)/)?.[1];
  if (path.startsWith(UPLOAD_PATH))
    return { method: 'upload', args: { path, base64: bytes.toString('base64') }, token: bearer };
  if (!path.startsWith(API_PATH)) return { method: 'download', args: { path }, token: bearer };
  const method = path.slice(API_PATH.length);
  const body = bytes.toString();
  const isJson = headers['content-type']?.startsWith('application/json');
  const { token, ...args }: Args = {
    ...Object.fromEntries(new URLSearchParams(isJson ? query : `${query}&${body}`)),
    ...(isJson && METHODS.get(method)?.acceptsJson ? argsFromJson(body) : {}),
  };
  return { method, args, token: bearer ?? token };
}

function argsFromJson(body: string): Args {
  const entries = Object.entries(parseJson(body) ?? {});
  return Object.fromEntries(
    entries.map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]),
  );
}
