import { type ApprovalRow, spellOutUnseen } from '@onedoor/contracts';
import { listPendingApprovals } from '@onedoor/db';
import { type ClientOptions, OPERATOR, withClient } from '../client.ts';
import { print, remark } from '../output.ts';

const MAX_LISTED = 1000;

export function describeApproval({ kind, name, input }: ApprovalRow): string {
  return kind === 'tool' ? `Run ${name} with ${spellOutUnseen(JSON.stringify(input ?? {}, null, 2))}` : String(input);
}

export function listApprovals(options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const approvals = await listPendingApprovals(db, OPERATOR, { limit: MAX_LISTED });
    if (approvals.length === 0) remark('Nothing waits for a decision.');
    for (const approval of approvals) {
      const { approvalId, kind, agentId, approvers, expiresAtMs } = approval;
      print(
        `${approvalId}  ${kind} from ${agentId}, for ${approvers.join(' or ')}, until ${new Date(expiresAtMs).toISOString()}`,
      );
      print(`${describeApproval(approval).replace(/^/gm, '  ')}\n`);
    }
    if (approvals.length === MAX_LISTED) remark(`These are the oldest ${MAX_LISTED}.`);
  });
}

export function decideApproval(
  approvalId: string,
  granted: boolean,
  answer: string | undefined,
  options: ClientOptions,
): Promise<void> {
  return withClient(options, async ({ submit }) => {
    const { runId } = await submit<{ runId: string }>('coordinator', {
      type: 'approval.decide',
      caller: OPERATOR,
      approvalId,
      granted,
      answer,
    });
    remark(
      `${granted ? (answer ? 'Answered' : 'Approved') : 'Denied'}. "onedoor ${runId.startsWith('exe_') ? 'executions' : 'runs'} show ${runId}" shows how it goes on.`,
    );
  });
}
