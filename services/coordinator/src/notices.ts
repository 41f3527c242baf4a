import {
  type ApprovalRow,
  type Artifact,
  beforeSilence,
  type DeliveryRequested,
  type Destination,
  digestOfArtifact,
  PERSON_ROOM_PREFIX,
  type RunRow,
  spellOutUnseen,
} from '@onedoor/contracts';
import { type CurrentAgent, findAgent, settingsOf } from './agents/tables.ts';
import type { Decision } from './decision.ts';
import { idOfSender, keyOfThread, threads } from './routing/tables.ts';

type Extras = Pick<DeliveryRequested, 'card' | 'preview' | 'content'>;

/** Asks the outbox to post, in the agent's name. */
export function say(
  decision: Decision,
  to: Destination,
  text: string,
  as: CurrentAgent | undefined,
  runId?: string,
  extras?: Extras,
): void {
  const author = as && { name: as.agent.name, icon: as.definition.icon };
  decision.emit({
    type: 'delivery.requested',
    deliveryId: decision.newId('dlv'),
    runId,
    to,
    author,
    content: { text },
    ...extras,
  });
}

/** Posts where the run was asked for. A run from the API has no such place: its caller reads its status. */
export function sayForRun(decision: Decision, run: RunRow, text: string, to: Destination | undefined = run.to): void {
  if (to) say(decision, to, text, findAgent(decision, run.agentId), run.runId);
}

export function deliverAnswer(decision: Decision, run: RunRow, response: string, artifacts?: Artifact[]): void {
  const { runId, to, previewId } = run;
  const spoken = beforeSilence(response);
  const silent = spoken !== undefined;
  const text = spoken ?? (response.trimEnd() || (run.addressed ? 'I finished, but with an empty answer.' : ''));
  if (!to || text === '' || (silent && !previewId)) return;
  if (!silent) enterThread(decision, run);
  const files = (silent ? undefined : artifacts)?.flatMap(({ name, url }) => {
    const digest = digestOfArtifact(runId, url);
    return digest ? [{ name, digest }] : [];
  });
  const preview = previewId === undefined ? undefined : { previewId, onlyIfShown: silent };
  say(decision, to, text, findAgent(decision, run.agentId), runId, { preview, content: { text, files } });
}

/** A room that did not ask is not troubled with a failure. The owner hears of it instead. */
export function deliverFailure(decision: Decision, run: RunRow, error: string): void {
  if (run.addressed) sayForRun(decision, run, `I could not finish this. ${error}`);
  else if (run.to) {
    const owner = { platform: run.to.platform, workspace: run.to.workspace, room: PERSON_ROOM_PREFIX + run.runsAs };
    sayForRun(decision, run, `Run ${run.runId}, on a message that was not addressed to me, failed. ${error}`, owner);
  }
}

export function notAllowed({ agent, desk }: CurrentAgent): string {
  if (desk)
    return `This is the staff desk of ${agent.name}. It answers only the owner and the operators, and the owner can add you.`;
  return `${agent.name} does not answer you, because you are not among the people that it is open to. Its owner can add you.`;
}

/** An agent that was only listening is in a thread from when it speaks there. */
function enterThread(decision: Decision, { to, addressed, headless, agentId, person, sender }: RunRow): void {
  if (addressed || headless || to?.thread === undefined) return;
  const thread = keyOfThread(decision, to);
  if (decision.get(threads, thread)) return;
  decision.emit({
    type: 'thread.joined',
    thread,
    agentId,
    person: sender ? idOfSender(to.platform, sender.id) : person,
  });
}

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

export function describeAwaited({ kind, approvalId }: ApprovalRow): string {
  return kind === 'question' ? 'an answer to my question' : `a decision on approval \`${approvalId}\``;
}

export function describeWait(approval: ApprovalRow): string {
  return `I am waiting for ${describeAwaited(approval)}. I will take your message after that.`;
}
