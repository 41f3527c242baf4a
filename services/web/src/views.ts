import { type ApprovalRow, Artifact, type RunRow, type Usage } from '@onedoor/contracts';
import { approvalsOfRun, type Database, stepsOfRun } from '@onedoor/db';
import { z } from 'zod';

export const UsageView = z.object({ input_tokens: z.number(), output_tokens: z.number(), cost: z.number() });

export function viewOfUsage(usage: Usage | undefined): z.infer<typeof UsageView> {
  return { input_tokens: usage?.inputTokens ?? 0, output_tokens: usage?.outputTokens ?? 0, cost: usage?.cost ?? 0 };
}

export const ApprovalView = z.object({
  approval_id: z.string(),
  run_id: z.string(),
  agent: z.string(),
  kind: z.enum(['tool', 'question', 'plan', 'reply']),
  name: z.string(),
  input: z.unknown().describe("The tool's exact arguments, the question, the plan, or a workflow's reply."),
  status: z.enum(['pending', 'granted', 'denied', 'expired', 'withdrawn']),
  approvers: z.array(z.string()),
  expires_at: z.string(),
  decided_by: z.string().nullable(),
});
export type ApprovalView = z.infer<typeof ApprovalView>;

export function viewOfApproval(approval: ApprovalRow): ApprovalView {
  const { kind, name, input = null, status, approvers } = approval;
  return {
    approval_id: approval.approvalId,
    run_id: approval.runId,
    agent: approval.agentId,
    ...{ kind, name, input, status, approvers },
    expires_at: new Date(approval.expiresAtMs).toISOString(),
    decided_by: approval.decidedBy ?? null,
  };
}

export const RunView = z.object({
  run_id: z.string(),
  status: z.enum(['queued', 'running', 'input-required', 'completed', 'failed', 'cancelled']),
  response: z.string().nullable(),
  artifacts: z.array(Artifact),
  error: z.string().nullable(),
  session_id: z.string(),
  tool_calls: z.array(z.object({ name: z.string(), arguments: z.unknown(), status: z.string(), result: z.unknown() })),
  approvals: z.array(ApprovalView).describe('What the run waits for.'),
  agent: z.string(),
  asked_by: z.string(),
  ran_as: z.string(),
  usage: UsageView,
});

export async function viewOfRun(db: Database, run: RunRow): Promise<z.infer<typeof RunView>> {
  const steps = run.steps ? await stepsOfRun(db, run.runId) : [];
  return {
    run_id: run.runId,
    status: run.status,
    response: run.response ?? null,
    artifacts: run.artifacts ?? [],
    error: run.error ?? null,
    session_id: run.sessionId,
    tool_calls: steps
      .filter(({ kind }) => kind === 'tool')
      .map(({ name, input = null, status, output = null }) => ({ name, arguments: input, status, result: output })),
    approvals: (await approvalsOfRun(db, run)).map(viewOfApproval),
    agent: run.agentId,
    asked_by: run.person,
    ran_as: run.runsAs,
    usage: viewOfUsage(run.usage),
  };
}
