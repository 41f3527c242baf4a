import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const FIXED_BYTES = { 1: 8, 5: 4 };

/** A protobuf message's fields, as a function that gives the values of one field number. */
function fieldsOf(bytes) {
  const found = [];
  let at = 0;
  const varint = () => {
    const byte = bytes.readUInt8(at++);
    return byte < 128 ? byte : byte - 128 + 128 * varint();
  };
  const take = (length) => {
    at += length;
    return bytes.subarray(at - length, at);
  };
  while (at < bytes.length) {
    const tag = varint();
    found.push([tag >> 3, tag % 8 === 0 ? varint() : take(FIXED_BYTES[tag % 8] ?? varint())]);
  }
  return (wanted) => found.filter(([number]) => number === wanted).map(([, value]) => value);
}

/** By the field numbers of OTLP's trace.proto. Attributes other than text and whole numbers are not read. */
function spansInProtobuf(bytes) {
  const plain = (pairs) =>
    Object.fromEntries(
      pairs.map(fieldsOf).map((pair) => {
        const value = fieldsOf(pair(2)[0]);
        return [String(pair(1)), value(1)[0]?.toString() ?? value(3)[0]];
      }),
    );
  return fieldsOf(bytes)(1)
    .map(fieldsOf)
    .flatMap((ofResource) =>
      ofResource(2)
        .flatMap((scope) => fieldsOf(scope)(2).map(fieldsOf))
        .map((span) => {
          const [traceId, spanId, parentSpanId] = [1, 2, 4].map((number) => span(number)[0]?.toString('hex'));
          const resource = plain(fieldsOf(ofResource(1)[0])(1));
          return { traceId, spanId, parentSpanId, name: String(span(5)), attributes: plain(span(9)), resource };
        }),
    );
}

function spansInJson(bytes) {
  const plain = (pairs) => Object.fromEntries(pairs.map(({ key, value }) => [key, Object.values(value)[0]]));
  return JSON.parse(bytes).resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans
      .flatMap(({ spans }) => spans)
      .map((span) => ({ ...span, attributes: plain(span.attributes), resource: plain(resource.attributes) })),
  );
}

/** Takes traces over OTLP, on loopback, in the one encoding that is asked for. */
export async function startCollector(encoding) {
  const [type, read] = encoding === 'json' ? ['json', spansInJson] : ['x-protobuf', spansInProtobuf];
  const spans = [];
  const server = createServer(async (request, response) => {
    if (request.url !== '/v1/traces' || request.headers['content-type'] !== `application/${type}`)
      return response.writeHead(415).end();
    spans.push(...read(await buffer(request)));
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  /** A span, after all of its ancestors that have come. */
  const lineOf = (span) => (span ? [...lineOf(spans.find(({ spanId }) => spanId === span.parentSpanId)), span] : []);
  return { spans, lineOf, url: `http://127.0.0.1:${server.address().port}` };
}
