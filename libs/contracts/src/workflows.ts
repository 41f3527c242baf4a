import { z } from 'zod';
import { event } from './event.ts';
import { Schedule, Target } from './jobs.ts';
import { type Filtered, MessageFilter } from './message-filter.ts';
import { Caller, Count, Destination, Email, Handle, Id, Mode, Said } from './values.ts';

/** Without `next`, the execution ends there. */
const step = <const Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({ id: Id, kind: z.literal(kind), next: Id.optional(), ...shape });

export const WorkflowStep = z.discriminatedUnion('kind', [
  step('filter', { condition: z.string() }),
  /** The first branch whose condition holds is taken, and `next` if none does. */
  step('route', { branches: z.array(z.object({ condition: z.string().optional(), next: Id.optional() })) }),
  step('agent', {
    agentId: Handle,
    message: z.string(),
    conversationKey: z.string().optional(),
    mode: Mode,
    timeoutMs: Count.optional(),
    maxRetries: Count.optional(),
    continueOnError: z.boolean(),
  }),
  step('approval', { text: z.string(), approvers: z.array(Email), expiresMs: Count }),
  step('post', { text: z.string(), to: z.array(z.union([Target, z.literal('origin')])) }),
]);
export type WorkflowStep = z.infer<typeof WorkflowStep>;

const messageTrigger = { filter: MessageFilter, outsiders: z.boolean() };

export const WorkflowTrigger = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('message'), ...messageTrigger }),
  z.object({ kind: z.literal('schedule'), schedule: Schedule }),
  z.object({ kind: z.literal('webhook') }),
]);
export type WorkflowTrigger = z.infer<typeof WorkflowTrigger>;

/** A graph with no cycle, which begins at its first step. */
export const Workflow = z.object({
  owner: Email,
  enabled: z.boolean(),
  trigger: WorkflowTrigger,
  steps: z.array(WorkflowStep),
});
export type Workflow = z.infer<typeof Workflow>;

/** What routing needs of a workflow. */
export const MessageTrigger = z.object({
  workflowId: Handle,
  enabledInFile: z.boolean().optional(),
  ...messageTrigger,
});
export type MessageTrigger = z.infer<typeof MessageTrigger>;

/** What a person chose. It stands over the file. */
export interface WorkflowSwitch {
  workflowId: string;
  enabled: boolean;
}

export function isTriggerOn(
  { workflowId, enabledInFile = true }: MessageTrigger,
  byHand: WorkflowSwitch[] | undefined,
): boolean {
  return byHand?.find((one) => one.workflowId === workflowId)?.enabled ?? enabledInFile;
}

/** The coordinator's, since it routes messages. Without `enabled`, it goes back to what the file says. */
export const SwitchWorkflow = z.object({
  type: z.literal('workflow.switch'),
  caller: Caller,
  workflowId: Handle,
  enabled: z.boolean().optional(),
});

export const Values = z.record(z.string(), z.unknown());
export type Values = z.infer<typeof Values>;

/** A message as a workflow's templates see it. */
export function outputOfMessage(
  { place, messageId, sender, bot, direct, addressee, content }: Filtered & { messageId: string },
  identity: { email?: string; name?: string } | undefined,
  followUp: boolean,
): Values {
  return {
    platform: place.platform,
    channel: place.room,
    thread: place.thread ?? (direct ? null : messageId),
    message_id: messageId,
    text: content.text,
    sender: identity?.email ?? sender,
    sender_name: bot?.names[0] ?? identity?.name ?? sender,
    mentioned: direct || addressee === 'us',
    follow_up: followUp,
    files: (content.files ?? []).map(({ name }) => name),
  };
}

/** Where the message was that started an execution. */
export const Origin = z.object({ to: Destination, thread: z.string(), addressed: z.boolean() });
export type Origin = z.infer<typeof Origin>;

/** The coordinator holds an approval step's request with every other approval, so all are decided the same ways. */
export const REVIEW_COMMANDS = [
  z.object({
    type: z.literal('review.request'),
    approvalId: Id,
    workflowId: Handle,
    executionId: Id,
    stepId: Id,
    approvers: z.array(Email),
    expiresMs: Count,
    origin: Origin.optional(),
    text: z.string(),
  }),
  z.object({ type: z.literal('review.withdraw'), approvalId: Id }),
] as const;

/** What a runner fetches for a message: its files, its names and what was said before it. */
export const Enclosures = Said.omit({ text: true, author: true });
export type Enclosures = z.infer<typeof Enclosures>;

/** The coordinator's. The scheduler follows those named `workflow.`. */
export const WORKFLOW_EVENTS = [
  event('run.enclosed', { runId: Id, content: Enclosures.optional() }),
  event('thread.taken', { thread: z.string(), workflowId: Handle, muted: z.boolean() }),
  /** Without `workflow`, it has left the file. */
  event('workflow.configured', { workflowId: Handle, workflow: Workflow.optional() }),
  event('workflow.switched', { workflowId: Handle, enabled: z.boolean().optional(), person: Id }),
  event('workflow.triggered', {
    workflowId: Handle,
    executionId: Id,
    person: Id,
    origin: Origin,
    content: z.object({ output: Values, enclosures: Enclosures.optional() }).optional(),
  }),
  event('workflow.controlled', { origin: Origin, word: z.enum(['stop', 'reset', 'status']), person: Id }),
  event('workflow.called', { jobId: Id, content: Values.optional() }),
] as const;

export const WORKFLOW_COMMANDS = [
  z.object({ type: z.literal('workflow.hook'), workflowId: Handle, id: Id, body: z.unknown() }),
  z.object({ type: z.literal('workflow.run'), caller: Caller, workflowId: Handle }),
] as const;

export interface WorkflowRow {
  workflowId: string;
  owner: string;
  /** The digest of its latest definition. */
  definition: string;
  /** By hand, or else by the file. */
  enabled: boolean;
  enabledByHand?: boolean;
  removed?: boolean;
  nextAtMs?: number;
  /** Its executions that have not ended. */
  open: number;
}

export const ExecutionEnding = z.enum(['completed', 'filtered', 'denied', 'expired', 'failed', 'cancelled', 'skipped']);
export type ExecutionEnding = z.infer<typeof ExecutionEnding>;

export const ExecutionFacts = z.object({
  executionId: Id,
  workflowId: Handle,
  owner: Email,
  definition: Id,
  origin: Origin.optional(),
});
export type ExecutionFacts = z.infer<typeof ExecutionFacts>;

/** A step that an execution has reached. */
export interface Visit {
  stepId: string;
  kind: WorkflowStep['kind'];
  startedAtMs: number;
  finishedAtMs?: number;
  runId?: string;
  approvalId?: string;
  input?: Values;
  output?: Values;
}

export interface ExecutionRow extends ExecutionFacts {
  status: 'running' | ExecutionEnding;
  startedAtMs: number;
  finishedAtMs?: number;
  trigger?: Values;
  path: Visit[];
  error?: string;
}
