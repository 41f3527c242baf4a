import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectLog, EVENTS, readSubject } from '@onedoor/log';
import { startNats } from '@onedoor/servers';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, onTestFinished, test } from 'vitest';
import { silentLogger } from './support/stored.ts';

const SUBJECT = 'onedoor.events.outbox';

/** Passes everything on, but cuts the connection in place of the first piece from the server that holds `text`. */
async function startLossyProxy(serverUrl, text) {
  const url = new URL(serverUrl);
  const proxy = { hasCut: false };
  const { hostname, port } = url;
  const server = createServer((client) => {
    const upstream = connect(port, hostname);
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream).on('close', () => client.destroy());
    upstream.on('data', (piece) => {
      if (proxy.hasCut || !piece.includes(text)) return client.write(piece);
      proxy.hasCut = true;
      upstream.destroy();
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  url.port = server.address().port;
  return Object.assign(proxy, { url: url.href });
}

test('a message that is lost with the connection is read, though no other follows it', async () => {
  const dataDir = await mkdtemp(join(tmpdir(), 'onedoor-test-'));
  const nats = await startNats({ dataDir, say: () => {} });
  onTestFinished(() => nats.stop().then(() => rm(dataDir, { recursive: true })));
  const open = async (url) => {
    const storage = { sizeBytes: 2 ** 28, replicas: 1 };
    const log = await connectLog({ url, storage, rootKey: undefined, logger: silentLogger, patienceMs: 10_000 });
    onTestFinished(log.close);
    return log;
  };
  const proxy = await startLossyProxy(nats.url, 'the last one');
  const [writer, reader] = [await open(nats.url), await open(proxy.url)];

  const read = [];
  const from = { stream: EVENTS, subject: SUBJECT, afterSequence: 0 };
  void (async () => {
    for await (const { json } of readSubject(reader, from, new AbortController().signal)) read.push(json);
  })();
  await writer.jetstream.publish(SUBJECT, 'the first one');
  await waitFor(() => read.length === 1);
  await writer.jetstream.publish(SUBJECT, 'the last one');

  await waitFor(() => read.length === 2);
  expect([read, proxy.hasCut]).toEqual([['the first one', 'the last one'], true]);
});
