import { type ApprovalRow, PERSON_ROOM_PREFIX, type RunRow, spellOutUnseen } from '@onedoor/contracts';
import { findAgent, settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { enterThread, say } from '../notices.ts';

// How a request for a person's decision is put to them.

/** Shows a request where the run was asked for, and directly to each approver who did not ask. */
export function postRequest(decision: Decision, run: RunRow, approval: ApprovalRow): void {
  const { approvalId, approvers, kind } = approval;
  const as = findAgent(decision, run.agentId);
  const text = describeRequest(approval);
  const extras = kind === 'question' ? undefined : { card: { approvalId } };
  if (run.to) say(decision, run.to, text, as, run.runId, extras);
  enterThread(decision, run);

  const platform = run.to?.platform ?? settingsOf(decision)?.platforms[0];
  if (kind !== 'tool' || !platform) return;
  for (const approver of approvers.filter((one) => one !== run.person)) {
    const to = { platform, workspace: run.to?.workspace, room: PERSON_ROOM_PREFIX + approver };
    say(decision, to, `Asked by ${inCode(run.person)}. ${text}`, as, run.runId, extras);
  }
}

/** No argument may close the fence either. */
function escaped(text: string): string {
  return spellOutUnseen(text).replaceAll('`', '\\u0060');
}

function inCode(text: string): string {
  return `\`${escaped(text).replaceAll('\n', ' ')}\``;
}

function describeRequest({ kind, name, input, approvalId, approvers }: ApprovalRow): string {
  if (kind === 'question') return String(input);
  const how = `${approvers.filter((one) => one.includes('@')).join(' or ') || 'Whoever asked'} can decide, here or with \`onedoor approvals approve ${approvalId}\`.`;
  if (kind === 'plan') return `${input}\n\nThis plan needs approval. ${how}`;
  return `I need approval to run ${inCode(name)} with:\n\`\`\`json\n${escaped(JSON.stringify(input ?? {}, null, 2))}\n\`\`\`\n${how}`;
}

export function describeReview({ name, input, approvalId }: ApprovalRow): string {
  const how = `To change it, write to me: \`edit ${approvalId}\` and then your own text.`;
  return `The workflow ${inCode(name)} needs your approval for this:\n\`\`\`\n${escaped(String(input))}\n\`\`\`\n${how}`;
}
