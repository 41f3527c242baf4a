import type { IncomingHttpHeaders } from 'node:http';
import { MAX_FILE_BYTES } from '@onedoor/contracts';
import { Agent, type Dispatcher } from 'undici';

export interface Request extends Pick<Dispatcher.DispatchOptions, 'method' | 'headers' | 'body'> {
  /** For all of it, from connecting to the last byte. */
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Response {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

const connections = new Agent({ maxResponseSize: MAX_FILE_BYTES });

/**
 * One call to a platform, read whole, with no retry and no redirect. Every reply goes through here, and the streams
 * and signals that `fetch` and undici's `request` make for each call cost more than the call itself.
 */
export function exchange(url: string | URL, { method, headers, body, timeoutMs, signal }: Request): Promise<Response> {
  const { origin, pathname, search } = new URL(url);
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const chunks: Buffer[] = [];
    let head: Omit<Response, 'body'>;
    let started: Dispatcher.DispatchController | undefined;
    let failure: Error | undefined;

    const tidy = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    };
    const fail = (error: Error): void => {
      if (failure) return;
      failure = error;
      tidy();
      reject(error);
      started?.abort(error);
    };
    const cancel = (): void => fail(new Error('it was cancelled'));
    const timer = setTimeout(() => fail(new Error(`it timed out after ${timeoutMs} ms`)), timeoutMs);
    signal?.addEventListener('abort', cancel);

    connections.dispatch(
      { origin, path: pathname + search, method, headers, body },
      {
        onRequestStart(controller) {
          started = controller;
          // It was given up while it waited for a connection, and so must never be sent.
          if (failure) controller.abort(failure);
        },
        onResponseStart(_controller, status, headers) {
          head = { status, headers };
        },
        onResponseData: (_controller, chunk) => void chunks.push(chunk),
        onResponseEnd() {
          tidy();
          resolve({ status: head.status, headers: head.headers, body: Buffer.concat(chunks) });
        },
        onResponseError: (_controller, error) => fail(error),
      },
    );
  });
}
