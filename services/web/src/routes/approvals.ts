import { type ApprovalRow, type Caller, mayDecide } from '@onedoor/contracts';
import { type Database, findRow, listPendingApprovals } from '@onedoor/db';
import { z } from 'zod';
import { visibleRun } from '../access.ts';
import { type Api, type ApiContext, submit } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { ById, PageQuery, pageOf } from '../shapes.ts';
import { ApprovalView, viewOfApproval } from '../views.ts';

const Decision = z.strictObject({
  decision: z.enum(['approve', 'deny']),
  answer: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe("The answer to a question, the reason for a denial, or a workflow's reply in your own words."),
});

export function approvalRoutes(api: Api, context: ApiContext): void {
  const { db } = context;

  api.get(
    '/approvals',
    {
      schema: {
        summary: 'List what waits for your decision',
        querystring: PageQuery,
        response: { 200: pageOf(ApprovalView) },
      },
    },
    async ({ caller, query }) => {
      const rows = await listPendingApprovals(db, caller, query);
      return { items: rows.map(viewOfApproval), next_cursor: rows[query.limit - 1]?.approvalId ?? null };
    },
  );

  api.get(
    '/approvals/:id',
    { schema: { summary: 'Read an approval', params: ById, response: { 200: ApprovalView } } },
    async ({ caller, params }) => viewOfApproval(await visibleApproval(db, caller, params.id)),
  );

  api.post(
    '/approvals/:id/decision',
    { schema: { summary: 'Approve, deny or answer', params: ById, body: Decision, response: { 200: ApprovalView } } },
    async ({ caller, params: { id }, body: { decision, answer } }) => {
      await submit(context, {
        type: 'approval.decide',
        caller,
        approvalId: id,
        granted: decision === 'approve',
        answer,
      });
      return viewOfApproval(await visibleApproval(db, caller, id));
    },
  );
}

async function visibleApproval(db: Database, caller: Caller, approvalId: string): Promise<ApprovalRow> {
  const missing = new Problem(404, 'not_found', `You have no approval "${approvalId}".`);
  const approval = await findRow(db, 'approvals', approvalId);
  if (!approval) throw missing;
  if (!mayDecide(caller, approval)) {
    await visibleRun(db, caller, approval.runId).catch((error) =>
      Promise.reject(error instanceof Problem ? missing : error),
    );
  }
  return approval;
}
