import { randomUUID } from 'node:crypto';
import { parseDurationMs } from '@onedoor/config';
import {
  type Caller,
  digestOfValue,
  Email,
  isFinished,
  MAX_FILES_PER_RUN,
  MAX_KEY_LENGTH,
  MAX_RETRIES,
  MAX_TIMEOUT_MS,
  Mode,
  nameOfCaller,
} from '@onedoor/contracts';
import { type Database, findRow, findSettings, findSettledRun } from '@onedoor/db';
import { sql } from 'kysely';
import { z } from 'zod';
import { visibleRun } from '../access.ts';
import { type Api, type ApiContext, requireOpenDoor, submit } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { ById } from '../shapes.ts';
import { RunView, viewOfRun } from '../views.ts';
import { fileOfId } from './files.ts';

/** Under the five minutes after which many HTTP clients give up. */
const MAX_WAIT_MS = 280_000;

const BoundedKey = z.string().min(1).max(MAX_KEY_LENGTH);

const Timeout = z
  .union([z.number(), z.string()])
  .describe('Seconds, or a duration such as "90s" or "15m".')
  .transform((value) => (typeof value === 'number' ? Math.round(value * 1000) : (parseDurationMs(value) ?? 0)))
  .refine(
    (timeoutMs) => timeoutMs >= 1 && timeoutMs <= MAX_TIMEOUT_MS,
    'must be seconds, or a duration such as "15m", up to 7 days',
  );

const whose = {
  agent: BoundedKey.nullish().describe("By default the key owner's own."),
  on_behalf_of: Email.nullish().describe('With an application key: the person who asks.'),
};

const RunRequest = z.strictObject({
  message: z.string().trim().min(1, 'must not be empty'),
  ...whose,
  conversation_key: BoundedKey.nullish().describe('The same key continues the same session.'),
  mode: Mode.default('auto'),
  headless: z.boolean().default(true),
  timeout: Timeout.nullish(),
  max_retries: z.int().min(0).max(MAX_RETRIES).default(0),
  wait: z.boolean().default(true),
  attachments: z.array(z.string().max(1000)).max(MAX_FILES_PER_RUN).optional().describe('Ids from POST /files.'),
});

export function runRoutes(api: Api, context: ApiContext): void {
  const { db, watcher, closing } = context;
  const answers = { 200: RunView };

  api.post(
    '/runs',
    {
      schema: {
        summary: 'Run one turn',
        headers: z.looseObject({ 'idempotency-key': BoundedKey.optional() }),
        body: RunRequest,
        response: { ...answers, 202: RunView },
      },
    },
    async ({ caller, headers, body: { wait, ...body } }, reply) => {
      requireOpenDoor(context);
      const key = `api:${JSON.stringify([nameOfCaller(caller), headers['idempotency-key'] ?? randomUUID()])}`;
      const { runId } = await submit<{ runId: string }>(
        context,
        {
          type: 'run.start',
          ...(await target(db, caller, body)),
          conversationKey: body.conversation_key ?? undefined,
          mode: body.mode,
          headless: body.headless,
          timeoutMs: body.timeout ?? undefined,
          maxRetries: body.max_retries,
          sentAtMs: Date.now(),
          content: { text: body.message, files: body.attachments?.map((id) => fileOfId(context, caller, id)) },
        },
        { key, fingerprint: digestOfValue(body).slice(0, 32) },
      );

      const waiting = new AbortController();
      const stopWaiting = (): void => waiting.abort('over');
      const timer = setTimeout(stopWaiting, MAX_WAIT_MS);
      closing.addEventListener('abort', stopWaiting);
      reply.raw.once('close', stopWaiting);
      const settled = wait ? await watcher.until(runId, () => findSettledRun(db, runId), waiting.signal) : undefined;
      clearTimeout(timer);
      closing.removeEventListener('abort', stopWaiting);

      const run = settled ?? (await visibleRun(db, caller, runId));
      reply.code(isFinished(run.status) ? 200 : 202).header('location', `/api/v1/runs/${runId}`);
      return viewOfRun(db, run);
    },
  );

  api.get(
    '/runs/:id',
    { schema: { summary: 'Read a run', params: ById, response: answers } },
    async ({ caller, params }) => viewOfRun(db, await visibleRun(db, caller, params.id)),
  );

  api.post(
    '/runs/:id/cancel',
    { schema: { summary: 'Cancel a run', params: ById, response: answers } },
    async ({ caller, params }) => {
      await submit(context, { type: 'run.cancel', caller, runId: params.id });
      return viewOfRun(db, await visibleRun(db, caller, params.id));
    },
  );

  api.post(
    '/runs/:id/retry',
    { schema: { summary: 'Ask a failed or cancelled run again', params: ById, response: { 202: RunView } } },
    async ({ caller, params }, reply) => {
      requireOpenDoor(context);
      const { runId } = await submit<{ runId: string }>(context, { type: 'run.retry', caller, runId: params.id });
      return reply.code(202).send(await viewOfRun(db, await visibleRun(db, caller, runId)));
    },
  );

  api.post(
    '/sessions/reset',
    {
      schema: {
        summary: 'Give a conversation key a new session',
        body: z.strictObject({ ...whose, conversation_key: BoundedKey }),
      },
    },
    async ({ caller, body }, reply) => {
      await submit(context, {
        type: 'session.reset',
        ...(await target(db, caller, body)),
        conversationKey: body.conversation_key,
      });
      return reply.code(204).send();
    },
  );
}

async function target(
  db: Database,
  caller: Caller,
  { agent, on_behalf_of: onBehalfOf }: { agent?: string | null; on_behalf_of?: string | null },
): Promise<{ caller: Caller; agentId?: string }> {
  if (caller.kind === 'app') {
    if (!agent) throw new Problem(400, 'invalid', 'An application key must name the "agent".');
    return { caller: { ...caller, onBehalfOf: onBehalfOf ?? undefined }, agentId: agent };
  }
  if (onBehalfOf) throw new Problem(403, 'forbidden', 'Only an application key may say on whose behalf it asks.');
  return { caller, agentId: agent ?? (await ownAgentOf(db, nameOfCaller(caller))) };
}

async function ownAgentOf(db: Database, owner: string): Promise<string | undefined> {
  const owned = await db
    .selectFrom('agents')
    .select('key')
    .where('owner', '=', owner)
    .where(sql<boolean>`data->>'removed' is null and data->>'retired' is null`)
    .limit(2)
    .execute();
  if (owned.length < 2) return owned[0]?.key;
  const { defaultAgent = '' } = (await findSettings(db)) ?? {};
  if ((await findRow(db, 'agents', defaultAgent))?.owner === owner) return defaultAgent;
  throw new Problem(400, 'invalid', 'You own several agents. Name one as "agent".');
}
