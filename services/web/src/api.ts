import { setMaxListeners } from 'node:events';
import swagger from '@fastify/swagger';
import type { Database } from '@onedoor/db';
import { type Door, type Log, RowWatcher } from '@onedoor/log';
import type { Logger } from '@onedoor/telemetry';
import type { FastifyError, FastifyInstance } from 'fastify';
import { jsonSchemaTransform, serializerCompiler, validatorCompiler } from 'fastify-type-provider-zod';
import { type Api, type ApiContext, authenticate } from './api-context.ts';
import { Problem, problemOf, sendProblem } from './problem.ts';
import { agentRoutes } from './routes/agents.ts';
import { approvalRoutes } from './routes/approvals.ts';
import { artifactRoutes } from './routes/artifacts.ts';
import { fileRoutes } from './routes/files.ts';
import { runRoutes } from './routes/runs.ts';

const prefix = '/api/v1';

export interface WebOptions {
  log: Log;
  db: Database;
  door: Door;
  logger: Logger;
}

export async function webRoutes(app: FastifyInstance, { log, db, door, logger }: WebOptions): Promise<void> {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const context: ApiContext = { log, db, door, watcher: new RowWatcher(log), closing: closing.signal };

  app.addHook('preClose', async () => closing.abort());
  app.addHook('onRequest', async (_request, reply) => {
    reply.headers({
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
    });
  });
  app.setValidatorCompiler(validatorCompiler).setSerializerCompiler(serializerCompiler);
  app.removeContentTypeParser('text/plain');
  app.setErrorHandler((error: FastifyError, request, reply) => sendProblem(reply, problemOf(error, request, logger)));
  app.setNotFoundHandler((_request, reply) =>
    sendProblem(reply, new Problem(404, 'not_found', `There is no such route. ${prefix}/openapi.json lists them.`)),
  );
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Onedoor', version: '1' },
      components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
      security: [{ key: [] }],
    },
    transform: jsonSchemaTransform,
  });
  app.get(`${prefix}/openapi.json`, { schema: { hide: true } }, async () => app.swagger());
  app.register(async (api: Api) => artifactRoutes(api, context), { prefix });

  // The key is checked before the body is read.
  for (const routes of [runRoutes, approvalRoutes, agentRoutes, fileRoutes]) {
    app.register(
      async (api: Api) => {
        api.decorateRequest('caller');
        api.addHook('onRequest', async (request) => {
          request.caller = await authenticate(db, request);
        });
        routes(api, context);
      },
      { prefix },
    );
  }
}
