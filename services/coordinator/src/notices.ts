import {
  type ApprovalRow,
  type Artifact,
  beforeSilence,
  type DeliveryRequested,
  type Destination,
  digestOfArtifact,
  PERSON_ROOM_PREFIX,
  type RunRow,
} from '@onedoor/contracts';
import { type CurrentAgent, findAgent } from './agents/tables.ts';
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
export function enterThread(decision: Decision, { to, addressed, headless, agentId, person, sender }: RunRow): void {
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

export function describeAwaited({ kind, approvalId }: ApprovalRow): string {
  return kind === 'question' ? 'an answer to my question' : `a decision on approval \`${approvalId}\``;
}

export function describeWait(approval: ApprovalRow): string {
  return `I am waiting for ${describeAwaited(approval)}. I will take your message after that.`;
}
