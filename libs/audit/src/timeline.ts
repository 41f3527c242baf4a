import { type ApprovalRow, beforeSilence, type PartRow, type RunRow, type StepRow } from '@onedoor/contracts';
import { z } from 'zod';

export const Moment = z.object({
  at: z.string().nullable(),
  tone: z.enum(['plain', 'good', 'waiting', 'bad']),
  title: z.string(),
  detail: z.string().nullable(),
});
export type Moment = z.infer<typeof Moment>;

export interface RunRecords {
  run: RunRow;
  steps: StepRow[];
  approvals: ApprovalRow[];
  parts: PartRow[];
}

export function moment(atMs: number | undefined, tone: Moment['tone'], title: string, detail?: string): Moment {
  return { at: atMs === undefined ? null : new Date(atMs).toISOString(), tone, title, detail: detail ?? null };
}

const SETBACKS = { failed: 'failed', lost: 'was lost', crashed: 'crashed', 'crashed-alone': 'crashed' };
const STEP_KINDS = { model: 'Model call', tool: 'Tool', step: 'Step', question: 'Question', plan: 'Plan' };
const STEP_STATES = { awaiting: 'awaits approval', approved: 'approved', started: 'started', done: 'done' };

/** One run, from its place in line to its deliveries. What is listed first here stands first within a millisecond. */
export function timelineOf({ run, steps, approvals, parts }: RunRecords): Moment[] {
  const { agentId, desk, person, runsAs, turn, attempt, attemptsAtMs = [], setbacks = [] } = run;
  const firstKept = attempt - attemptsAtMs.length + 1;
  const routed = `Routed to ${desk ? 'the staff desk of ' : ''}${agentId}`;
  const moments = [
    moment(run.queuedAtMs, 'plain', routed, `${reasonFor(run)} Turn ${turn}, asked by ${person}, run as ${runsAs}.`),
    ...approvals.flatMap(momentsOfApproval),
    ...attemptsAtMs.map((atMs, index) => moment(atMs, 'plain', `Attempt ${firstKept + index} started`)),
    ...steps.filter(({ kind }) => kind !== 'question' && kind !== 'plan').map(momentOfStep),
    ...setbacks.map((one) => moment(one.atMs, 'bad', `Attempt ${one.attempt} ${SETBACKS[one.why]}`, one.error)),
    ...endingOf(run),
    ...parts.map(momentOfPart),
  ];
  const rank = ({ at }: Moment): number => (at ? Date.parse(at) : Number.MAX_SAFE_INTEGER);
  return moments.sort((a, b) => rank(a) - rank(b));
}

function reasonFor({ desk, addressed, sender, parent, job, turn, private: isPrivate }: RunRow): string {
  if (parent) return `Run ${parent.runId} delegated it.`;
  if (job) return `The ${job.source.kind} ${job.source.id.split('/')[0]} started it.`;
  if (!sender) return 'The request named this agent.';
  if (desk) return "It was written in the agent's own room.";
  if (isPrivate) return 'It is a direct message.';
  if (!addressed) return 'The agent overheard it, and may stay silent.';
  return turn > 1 ? 'The agent is in this thread.' : 'It was addressed to the agent.';
}

function momentOfStep({ kind, name, status, atMs, output }: StepRow): Moment {
  const title = `${STEP_KINDS[kind]} ${name}`;
  if (status === 'failed' || status === 'refused' || status === 'unknown') {
    const outcome = status === 'unknown' ? 'outcome unknown' : status;
    return moment(atMs, 'bad', `${title}: ${outcome}`, typeof output === 'string' ? output.slice(0, 1000) : undefined);
  }
  return moment(atMs, status === 'done' ? 'plain' : 'waiting', `${title}: ${STEP_STATES[status]}`);
}

function momentsOfApproval(approval: ApprovalRow): Moment[] {
  const { kind, name, status, approvers, decidedBy } = approval;
  const what = kind === 'question' ? 'an answer' : `approval of ${kind === 'plan' ? 'its plan' : name}`;
  const tone = status === 'pending' ? 'waiting' : 'plain';
  const asked = moment(approval.requestedAtMs, tone, `Asked for ${what}`, `From ${approvers.join(' or ')}.`);
  if (status === 'pending') return [asked];
  const granted = kind === 'question' ? 'Answered' : 'Approved';
  const verb = { granted, denied: 'Denied', expired: 'Nobody decided in time', withdrawn: 'Withdrawn' }[status];
  const title = decidedBy ? `${verb} by ${decidedBy}` : verb;
  return [asked, moment(approval.endedAtMs, status === 'granted' ? 'good' : 'bad', title)];
}

function endingOf({ status, finishedAtMs, error, response = '', gated, retryAtMs }: RunRow): Moment[] {
  if (status === 'completed') {
    const silent = beforeSilence(response) !== undefined;
    return [moment(finishedAtMs, 'good', 'Completed', silent ? 'The agent chose to say nothing.' : undefined)];
  }
  if (status === 'failed') return [moment(finishedAtMs, 'bad', 'Failed', error)];
  if (status === 'cancelled') return [moment(finishedAtMs, 'bad', 'Cancelled', error)];
  if (status === 'running') return [moment(undefined, 'waiting', 'Running', 'A runner has it, or is offered it.')];
  if (status === 'input-required') return [];
  const awaited = retryAtMs ? 'its next attempt' : 'an earlier turn, or for a free slot';
  return [moment(undefined, 'waiting', 'In line', `It waits for ${gated ? 'the name of its sender' : awaited}.`)];
}

function momentOfPart({ status, to, triedAtMs, tries, reason }: PartRow): Moment {
  const where = `${to.platform} ${to.room}`;
  if (status === 'delivered')
    return moment(triedAtMs, 'good', `Delivered to ${where}`, tries > 1 ? `It took ${tries} tries.` : undefined);
  if (status === 'dead') return moment(triedAtMs, 'bad', `Could not be delivered to ${where}`, reason);
  if (status === 'discarded') return moment(triedAtMs, 'bad', `The message to ${where} was discarded`, reason);
  return moment(undefined, 'waiting', `Waiting to be delivered to ${where}`, reason);
}
