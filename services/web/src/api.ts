import { setMaxListeners } from 'node:events';
import swagger from '@fastify/swagger';
import { RowWatcher } from '@onedoor/log';
import type { FastifyError, FastifyInstance } from 'fastify';
import { jsonSchemaTransform, serializerCompiler, validatorCompiler } from 'fastify-type-provider-zod';
import type { Api, ApiContext, WebOptions } from './api-context.ts';
import { sendPage, serveAssets, wantsPage } from './console-files.ts';
import { Problem, problemOf, sendProblem } from './problem.ts';
import { agentRoutes } from './routes/agents.ts';
import { approvalRoutes } from './routes/approvals.ts';
import { artifactRoutes } from './routes/artifacts.ts';
import { auditRoutes } from './routes/audit.ts';
import { automationRoutes } from './routes/automations.ts';
import { coworkerRoutes } from './routes/coworkers.ts';
import { fileRoutes } from './routes/files.ts';
import { keyRoutes } from './routes/keys.ts';
import { noteRoutes } from './routes/notes.ts';
import { operationRoutes } from './routes/operations.ts';
import { platformRoutes } from './routes/platforms.ts';
import { runRoutes } from './routes/runs.ts';
import { sessionRoutes } from './routes/sessions.ts';
import { signInRoutes } from './routes/sign-in.ts';
import { triggerRoutes } from './routes/triggers.ts';
import { watchRoutes } from './routes/watches.ts';
import { webhookRoutes } from './routes/webhooks.ts';
import { workflowRoutes } from './routes/workflows.ts';
import { authenticate } from './sign-in/logins.ts';

const prefix = '/api/v1';

export async function webRoutes(app: FastifyInstance, options: WebOptions): Promise<void> {
  const { log, logger, consoleFolder } = options;
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const context: ApiContext = { ...options, watcher: new RowWatcher(log), closing: closing.signal };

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
  await serveAssets(app, consoleFolder);
  app.setNotFoundHandler((request, reply) =>
    wantsPage(request)
      ? sendPage(reply, consoleFolder)
      : sendProblem(reply, new Problem(404, 'not_found', `There is no such route. ${prefix}/openapi.json lists them.`)),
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
  for (const routes of [artifactRoutes, webhookRoutes, signInRoutes])
    app.register(async (api: Api) => routes(api, context), { prefix });

  // The key is checked before the body is read.
  for (const routes of [
    runRoutes,
    sessionRoutes,
    coworkerRoutes,
    noteRoutes,
    platformRoutes,
    triggerRoutes,
    keyRoutes,
    operationRoutes,
    auditRoutes,
    approvalRoutes,
    agentRoutes,
    automationRoutes,
    watchRoutes,
    workflowRoutes,
    fileRoutes,
  ]) {
    app.register(
      async (api: Api) => {
        api.decorateRequest('caller');
        api.addHook('onRequest', async (request) => {
          request.caller = await authenticate(context, request);
        });
        routes(api, context);
      },
      { prefix },
    );
  }
}
