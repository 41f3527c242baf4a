import type { AddressInfo } from 'node:net';
import { type Health, MAX_REQUEST_BYTES, OnedoorError } from '@onedoor/contracts';
import { type FastifyInstance, fastify } from 'fastify';
import { observeRequests } from './http-telemetry.ts';

const REQUEST_TIMEOUT_MS = 120_000;
const CONNECTION_BACKLOG = 4096;

export interface Address {
  host: string;
  port: number;
}

export function createHttpServer(health: () => Record<string, Health>): FastifyInstance {
  const app = fastify({
    bodyLimit: MAX_REQUEST_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: 1000 },
  });
  observeRequests(app);
  const report = (): { status: 'up' | 'down'; services: Record<string, string> } => {
    const all = Object.entries(health());
    const services = Object.fromEntries(all.map(([name, { state }]) => [name, state]));
    return { status: all.every(([, { ready }]) => ready) ? 'up' : 'down', services };
  };
  // Always 200: restarting this process would not bring back what it waits for.
  app.get('/healthz', async () => report());
  app.get('/readyz', async (_request, reply) => {
    const body = report();
    return reply.code(body.status === 'up' ? 200 : 503).send(body);
  });
  return app;
}

/** Gives the URL at which it can be reached from this machine. */
export async function listen(app: FastifyInstance, { host, port }: Address, flags = '--'): Promise<string> {
  try {
    await app.listen({ host, port, backlog: CONNECTION_BACKLOG });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    const message =
      code === 'EADDRINUSE'
        ? `Port ${port} is in use. Stop what uses it, or choose another with ${flags}port.`
        : `Cannot listen on ${host}:${port} (${code}). Choose another ${flags}host or ${flags}port.`;
    throw new OnedoorError('http.cannot_listen', message, { cause: error });
  }
  const local = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${local.includes(':') ? `[${local}]` : local}:${(app.server.address() as AddressInfo).port}`;
}
