import { randomUUID } from 'node:crypto';
import { AutomationView, FireView, readAutomation, viewOfAutomation, viewOfFire } from '@onedoor/config';
import { type AutomationRow, type Caller, Handle } from '@onedoor/contracts';
import { findAutomation, findRow, listAutomations, listFires } from '@onedoor/db';
import { z } from 'zod';
import { type Api, type ApiContext, requireOpenDoor, submitTo } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { ById, PageQuery, pageOf, Switch } from '../shapes.ts';

const text = (description: string) => z.string().nullish().describe(description);

/** The values are checked as those of the config are. Null is as good as absent, so that a form can send every field. */
const Written = z.strictObject({
  agent: Handle,
  cron: text('Give one of cron, every and at. Five fields, or six with seconds.'),
  every: text('An interval, such as "15m".'),
  at: text('One time, such as "2030-03-01T09:00".'),
  timezone: text('For cron and at. UTC unless stated.'),
  task: text('Give a task, a playbook, or both.'),
  playbook: text("The name of one of the agent's playbooks."),
  to: z
    .array(z.union([z.string(), z.record(z.string(), z.string())]))
    .describe('Each is { PLATFORM: a room\'s id, "#name" or a person\'s address }, "owner" or "room".'),
  timeout: text('Such as "10m".'),
  max_retries: z.int().nullish(),
});

export function automationRoutes(api: Api, context: ApiContext): void {
  const { db } = context;
  const one = { params: ById, response: { 200: AutomationView } };
  const visible = async (caller: Caller, id: string): Promise<AutomationRow> => {
    const row = await findAutomation(db, caller, id);
    if (row) return row;
    throw new Problem(404, 'not_found', `You have no automation "${id}".`);
  };
  const show = async (caller: Caller, id: string): Promise<AutomationView> =>
    viewOfAutomation(await visible(caller, id));
  const put = async (
    by: Caller,
    automationId: string,
    body: z.infer<typeof Written>,
    onlyNew: boolean,
  ): Promise<number> => {
    requireOpenDoor(context);
    const { agent: agentId, max_retries: maxRetries, ...rest } = body;
    const stated = Object.entries({ ...rest, maxRetries }).filter(([, value]) => value !== null);
    const read = readAutomation(Object.fromEntries(stated));
    if ('fault' in read) throw new Problem(400, 'invalid', read.fault);
    const command = { type: 'automation.put', by, automationId, agentId, onlyNew, ...read } as const;
    return (await submitTo<'scheduler', { created: boolean }>(context, 'scheduler', command)).created ? 201 : 200;
  };

  api.get(
    '/automations',
    {
      schema: {
        summary: "List your automations, and your agents'",
        querystring: PageQuery.extend({ agent: Handle.optional() }),
        response: { 200: pageOf(AutomationView) },
      },
    },
    async ({ caller, query }) => {
      const { rows, cursor = null } = await listAutomations(db, caller, { ...query, agentId: query.agent });
      return { items: rows.map((row) => viewOfAutomation(row)), next_cursor: cursor };
    },
  );

  api.post(
    '/automations',
    {
      schema: {
        summary: 'Create an automation. It starts disabled',
        body: Written.extend({ id: Handle.optional() }),
        response: { 201: AutomationView },
      },
    },
    async ({ caller, body: { id = `auto-${randomUUID().slice(0, 8)}`, ...written } }, reply) => {
      await put(caller, id, written, true);
      reply.code(201);
      return show(caller, id);
    },
  );

  api.get('/automations/:id', { schema: { summary: 'Read an automation', ...one } }, ({ caller, params }) =>
    show(caller, params.id),
  );

  api.put(
    '/automations/:id',
    {
      schema: {
        summary: 'Change an automation, or create it. It runs with your rights from then on',
        params: ById,
        body: Written,
        response: { 200: AutomationView, 201: AutomationView },
      },
    },
    async ({ caller, params: { id }, body }, reply) => {
      reply.code((await put(caller, id, body, false)) as 200 | 201);
      return show(caller, id);
    },
  );

  api.patch(
    '/automations/:id',
    { schema: { summary: 'Enable or disable an automation. Only a person enables', ...one, body: Switch } },
    async ({ caller: by, params: { id }, body: { enabled } }) => {
      await submitTo(context, 'scheduler', {
        type: 'automation.switch',
        by,
        automationId: id,
        enabled: enabled ?? undefined,
      });
      return show(by, id);
    },
  );

  api.delete(
    '/automations/:id',
    { schema: { summary: 'Delete an automation', params: ById } },
    async ({ caller: by, params: { id } }, reply) => {
      await submitTo(context, 'scheduler', { type: 'automation.delete', by, automationId: id });
      return reply.code(204).send();
    },
  );

  api.get(
    '/automations/:id/fires',
    {
      schema: {
        summary: 'List its past fires, newest first',
        params: ById,
        querystring: PageQuery,
        response: { 200: pageOf(FireView) },
      },
    },
    async ({ caller, params, query }) => {
      const { rows, cursor = null } = await listFires(db, await visible(caller, params.id), query);
      return { items: rows.map(viewOfFire), next_cursor: cursor };
    },
  );

  api.post(
    '/automations/:id/fires',
    { schema: { summary: 'Run it now, enabled or not', params: ById, response: { 202: FireView } } },
    async ({ caller: by, params: { id } }, reply) => {
      const { fireId } = await submitTo<'scheduler', { fireId: string }>(context, 'scheduler', {
        type: 'automation.run',
        by,
        automationId: id,
      });
      const fire = await findRow(db, 'fires', fireId);
      if (!fire) throw new Problem(503, 'db.unavailable', 'It has started, but Postgres is behind. List its fires.');
      reply.code(202);
      return viewOfFire(fire);
    },
  );
}
