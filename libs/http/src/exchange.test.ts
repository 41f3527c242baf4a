import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { exchange } from './exchange.ts';

async function serve(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

test('gives the status, headers and body, and follows no redirect', async () => {
  const { url } = await serve(async (request, response) =>
    response.writeHead(302, { location: '/elsewhere' }).end(`${request.url} ${await text(request)}`),
  );
  const { status, headers, body } = await exchange(`${url}/a?b=c`, { method: 'POST', body: 'é', timeoutMs: 30_000 });
  expect([status, headers.location, body.toString()]).toEqual([302, '/elsewhere', '/a?b=c é']);
});

test('the time limit covers a body that never ends', async () => {
  const { url } = await serve((_request, response) => response.write('half'));
  await expect(exchange(url, { method: 'GET', timeoutMs: 200 })).rejects.toThrow('timed out');
});

test('a call that is given up before it has a connection is never sent', async () => {
  const paths = [];
  const { url, server } = await serve((request, response) => response.end(String(paths.push(request.url))));
  const connected = once(server, 'connection');
  const aborter = new AbortController();
  const call = exchange(`${url}/given-up`, { method: 'POST', timeoutMs: 30_000, signal: aborter.signal });
  aborter.abort();
  await expect(call).rejects.toThrow('cancelled');
  await connected;
  await exchange(`${url}/next`, { method: 'POST', timeoutMs: 30_000 });
  expect(paths).toEqual(['/next']);
});
