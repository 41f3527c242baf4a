import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Scope } from './scope.ts';

const CONNECTION_BACKLOG = 4096;

/** Answers each request once its body is in, for as long as the scope lasts. Gives its origin. */
export async function serveOnLoopback(
  scope: Scope,
  answer: (request: IncomingMessage, body: string, response: ServerResponse) => void,
): Promise<string> {
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    let body = '';
    request.setEncoding('utf8').on('data', (chunk: string) => {
      body += chunk;
    });
    request.on('end', () => answer(request, body, response));
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: CONNECTION_BACKLOG }), 'listening');
  scope.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
