import {
  DryRunView,
  dryRun,
  ExecutionDetailView,
  ExecutionView,
  graphOf,
  roomOfSample,
  Sample,
  viewOfDryRun,
  viewOfExecution,
  viewOfWorkflow,
  WorkflowView,
} from '@onedoor/config';
import type { Caller } from '@onedoor/contracts';
import {
  type FoundWorkflow,
  findRow,
  findSettings,
  findSwitchedWorkflow,
  listExecutions,
  listWorkflows,
  namesOfJoinedRoom,
  SWITCH_PENDING,
} from '@onedoor/db';
import { z } from 'zod';
import { type Api, type ApiContext, requireOpenDoor, submit, submitTo } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { ById, Key, PageQuery, pageOf, Switch } from '../shapes.ts';

export function workflowRoutes(api: Api, context: ApiContext): void {
  const { db } = context;
  async function visibleWorkflow(caller: Caller, id: string): Promise<FoundWorkflow> {
    const [found] = await listWorkflows(db, caller, { id, limit: 1 });
    if (!found) throw new Problem(404, 'not_found', `You have no workflow "${id}".`);
    return found;
  }

  api.get(
    '/workflows',
    {
      schema: {
        summary: 'List workflows, with their graphs',
        querystring: PageQuery,
        response: { 200: pageOf(WorkflowView) },
      },
    },
    async ({ caller, query }) => {
      const items = (await listWorkflows(db, caller, query)).map(viewOfWorkflow);
      return { items, next_cursor: items[query.limit - 1]?.id ?? null };
    },
  );

  api.get(
    '/workflows/:id',
    { schema: { summary: 'Read a workflow', params: ById, response: { 200: WorkflowView } } },
    async ({ caller, params }) => viewOfWorkflow(await visibleWorkflow(caller, params.id)),
  );

  api.patch(
    '/workflows/:id',
    {
      schema: {
        summary: 'Enable or disable a workflow, over what the config says',
        params: ById,
        body: Switch,
        response: { 200: WorkflowView },
      },
    },
    async ({ caller, params, body }) => {
      const { workflowId } = (await visibleWorkflow(caller, params.id)).row;
      const command = { type: 'workflow.switch', caller, workflowId, enabled: body.enabled ?? undefined } as const;
      const { enabled } = await submit<{ enabled: boolean }>(context, command);
      const found = await findSwitchedWorkflow(db, caller, workflowId, enabled);
      if (!found) throw new Problem(503, 'db.unavailable', SWITCH_PENDING);
      return viewOfWorkflow(found);
    },
  );

  api.post(
    '/workflows/:id/executions',
    {
      schema: {
        summary: 'Run a scheduled workflow now, enabled or not',
        params: ById,
        response: { 202: z.object({ execution_id: z.string() }) },
      },
    },
    async ({ caller, params }, reply) => {
      const { workflowId } = (await visibleWorkflow(caller, params.id)).row;
      requireOpenDoor(context);
      const command = { type: 'workflow.run', caller, workflowId } as const;
      const { executionId } = await submitTo<'scheduler', { executionId: string }>(context, 'scheduler', command);
      return reply.code(202).send({ execution_id: executionId });
    },
  );

  api.post(
    '/workflows/:id/dry-run',
    {
      schema: {
        summary: 'Show what a sample would do, and do none of it',
        params: ById,
        body: Sample,
        response: { 200: DryRunView },
      },
    },
    async ({ caller, params, body }) => {
      const { workflow } = await visibleWorkflow(caller, params.id);
      const rooms = await namesOfJoinedRoom(db, roomOfSample(workflow, body));
      return viewOfDryRun(
        dryRun(workflow, body, { workflowId: params.id, settings: await findSettings(db), rooms }, Date.now()),
      );
    },
  );

  api.get(
    '/executions',
    {
      schema: {
        summary: "List workflows' executions, the newest first",
        querystring: PageQuery.extend({ workflow: Key.optional() }),
        response: { 200: pageOf(ExecutionView) },
      },
    },
    async ({ caller, query }) => {
      const items = (await listExecutions(db, caller, query)).map(viewOfExecution);
      return { items, next_cursor: items[query.limit - 1]?.execution_id ?? null };
    },
  );

  api.get(
    '/executions/:id',
    { schema: { summary: 'Read an execution', params: ById, response: { 200: ExecutionDetailView } } },
    async ({ caller, params: { id } }) => {
      const [execution] = await listExecutions(db, caller, { id, limit: 1 });
      const workflow = execution && (await findRow(db, 'workflow_definitions', execution.definition));
      if (!workflow) throw new Problem(404, 'not_found', `You have no execution "${id}".`);
      return { ...viewOfExecution(execution), graph: graphOf(workflow) };
    },
  );
}
