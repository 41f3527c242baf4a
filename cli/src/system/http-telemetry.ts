import { meters, startSpan, within } from '@onedoor/telemetry';
import type { FastifyInstance } from 'fastify';

/** Times every request, and starts or joins a trace for each that can change something. Paths and queries stay out. */
export function observeRequests(app: FastifyInstance): void {
  if (meters) {
    app.addHook('onResponse', (request, reply, done) => {
      meters?.answeredRequest(request.routeOptions.url ?? 'unknown', reply.statusCode, reply.elapsedTime / 1000);
      done();
    });
  }
  if (!startSpan) return;
  app.addHook('onRequest', ({ method, headers, routeOptions: { url: route } }, reply, done) => {
    if (!route || method === 'GET' || method === 'HEAD') return done();
    const span = startSpan?.(`${method} ${route}`, {
      parent: headers.traceparent?.toString(),
      kind: 'server',
      attributes: { 'http.request.method': method, 'http.route': route },
    });
    reply.raw.once('close', () => {
      const status = reply.statusCode;
      span?.end({
        error: status >= 500 ? String(status) : undefined,
        attributes: { 'http.response.status_code': status },
      });
    });
    within(span, done);
  });
}
