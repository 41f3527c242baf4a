import { z } from 'zod';
import { AutomationConfigured, AutomationsListed } from './automations.ts';
import { CHAT_EVENTS } from './chat.ts';
import { consoleEvents } from './console.ts';
import { NoteKind, StepKind } from './coordinator-commands.ts';
import { Definition, Settings } from './definition.ts';
import { event } from './event.ts';
import { JobEnded, Source } from './jobs.ts';
import {
  Artifact,
  Author,
  Caller,
  Count,
  Destination,
  Email,
  Handle,
  Id,
  Mode,
  Said,
  TimeMs,
  Usage,
} from './values.ts';
import { WORKFLOW_EVENTS } from './workflows.ts';

export const RunFacts = z.object({
  runId: Id,
  agentId: Handle,
  definition: Id,
  /** The agent's revision when it was queued, which tells a runner whether its copy of the agent is recent enough. */
  revision: Count,
  conversation: z.string(),
  sessionId: Id,
  /** Who asked: an email address, `PLATFORM:ID` or `app:NAME`. */
  person: Id,
  /** The owner, whose credentials it runs with. */
  runsAs: Email,
  /** The application that submitted it. */
  app: Handle.optional(),
  /** The platform's id for who asked in a chat. */
  sender: z.object({ id: Id, outsider: z.boolean() }).optional(),
  /** What is learnt here is for this person alone. */
  private: z.boolean(),
  to: Destination.optional(),
  addressed: z.boolean(),
  headless: z.boolean(),
  mode: Mode,
  timeoutMs: Count,
  maxRetries: Count,
  /** It is a turn of the agent's staff desk. */
  desk: z.boolean().optional(),
  /** The agent's count of stops when it was queued. A later stop cancels it. No stop reaches a desk. */
  stops: Count.optional(),
  parent: z.object({ runId: Id, depth: Count }).optional(),
  /** The scheduler asked for it. */
  job: z.object({ jobId: Id, source: Source }).optional(),
  /** It is a check in the background, of which nobody is told. */
  silent: z.boolean().optional(),
});
export type RunFacts = z.infer<typeof RunFacts>;

export const AgentFacts = z.object({
  agentId: Handle,
  name: z.string(),
  owner: Email,
  /** An agent from the config has a definition. One that was born from a type has that type. */
  definition: Id.optional(),
  agentType: Handle.optional(),
  operators: z.array(Email).optional(),
  createdBy: Id.optional(),
  data: z.record(z.string(), z.unknown()).optional(),
});
export type AgentFacts = z.infer<typeof AgentFacts>;

export const ApprovalFacts = z.object({
  approvalId: Id,
  runId: Id,
  stepId: Id,
  /** A `reply` is a workflow's: its `runId` is the execution's id, and its `name` the workflow's. */
  kind: z.enum(['tool', 'question', 'plan', 'reply']),
  name: Id,
  approvers: z.array(Id),
  expiresAtMs: TimeMs,
});
export type ApprovalFacts = z.infer<typeof ApprovalFacts>;

export const NoteFacts = z.object({ noteId: Id, agentId: Handle, kind: NoteKind, privateTo: Id.optional() });
export type NoteFacts = z.infer<typeof NoteFacts>;

export const ApprovalEnding = z.enum(['granted', 'denied', 'expired', 'withdrawn']);
export const RunEnding = z.enum(['completed', 'failed', 'cancelled']);
export type RunEnding = z.infer<typeof RunEnding>;

const runId = Id;
const agentId = Handle;
const content = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).optional();

export const DeliveryRequested = event('delivery.requested', {
  deliveryId: Id,
  runId: runId.optional(),
  /** What a scheduled post is for. An erasure follows it. */
  source: Source.optional(),
  to: Destination,
  author: Author.optional(),
  /** Adds Approve and Deny buttons, which give way to the outcome when the approval ends. */
  card: z.object({ approvalId: Id }).optional(),
  /** The preview whose place it takes. With `onlyIfShown`, nothing is posted unless that is showing. */
  preview: z.object({ previewId: Id, onlyIfShown: z.boolean() }).optional(),
  /** The text links to `files`, so a platform that takes no uploads loses nothing. */
  content: content({ text: z.string(), files: z.array(z.object({ name: z.string(), digest: Id })).optional() }),
});
export type DeliveryRequested = z.infer<typeof DeliveryRequested>;

export const PreviewFacts = z.object({
  previewId: Id,
  runId,
  to: Destination,
  author: Author.optional(),
  reader: z.object({ id: Id, outsider: z.boolean() }),
});
export type PreviewFacts = z.infer<typeof PreviewFacts>;

export const CoordinatorEvent = z.discriminatedUnion('type', [
  event('settings.changed', { settings: Settings, agentIds: z.array(Handle), typeIds: z.array(Handle) }),
  event('definition.recorded', { digest: Id, definition: Definition }),
  event('type.defined', { typeId: Handle, definition: Id }),
  event('type.removed', { typeId: Handle }),
  event('agent.defined', { agent: AgentFacts }),
  event('agent.removed', { agentId }),
  event('agent.switched', { agentId, enabled: z.boolean(), person: Id }),
  event('agent.retired', { agentId, person: Id }),
  event('room.requested', { agentId, existing: Id.optional(), person: Id }),
  event('agent.swept', { agentId, pageWasLast: z.boolean() }),
  event('key.created', { keyId: Id, hash: Id, holder: Caller }),
  event('key.revoked', { keyId: Id }),
  event('file.uploaded', { person: Id, bytes: Count, content: content({ digest: Id }) }),
  ...consoleEvents,

  ...CHAT_EVENTS,
  ...WORKFLOW_EVENTS,
  event('input.ignored', { reason: z.string() }),
  event('person.identified', {
    person: Id,
    email: Email.optional(),
    validUntilMs: TimeMs,
    content: content({ name: z.string().optional() }),
  }),
  event('person.counted', { person: Id, sentAtMs: TimeMs }),
  event('thread.joined', {
    thread: z.string(),
    agentId,
    bound: z.boolean().optional(),
    person: Id,
    others: z.array(z.object({ agentId, bound: z.boolean().optional() })).optional(),
  }),
  event('thread.opened', { thread: z.string(), agentId, runId }),
  event('route.changed', { platform: Id, room: Id, agentId: agentId.optional() }),
  event('route.moved', { platform: Id, room: Id, to: Id }),
  event('session.reset', { conversation: z.string(), sessionId: Id, person: Id }),
  event('session.summarised', { runId, throughTurn: Count, content: content({ summary: z.string() }) }),

  event('run.queued', { run: RunFacts, content: Said.optional() }),
  event('run.deferred', { runId, limit: Count }),
  event('run.gated', { runId }),
  event('run.admitted', { runId, person: Id, content: content({ author: z.string().optional() }) }),
  event('backlog.advanced', { account: Id }),
  event('attempt.started', { runId }),
  event('attempt.abandoned', {
    runId,
    why: z.enum(['failed', 'lost', 'crashed', 'crashed-alone']),
    retryAtMs: TimeMs,
    content: content({ error: z.string() }),
  }),
  event('run.parked', { runId, spentMs: Count }),
  event('run.reminded', { runId }),
  event('farewell.started', { runId }),
  event('farewell.ended', { runId }),
  event('preview.requested', PreviewFacts.shape),
  event('preview.ended', { previewId: Id, runId }),
  event('run.finished', {
    runId,
    status: RunEnding,
    person: Id.optional(),
    content: content({
      response: z.string().optional(),
      error: z.string().optional(),
      artifacts: z.array(Artifact).optional(),
    }),
  }),

  event('step.started', {
    runId,
    stepId: Id,
    kind: StepKind,
    name: Id,
    digest: Id,
    awaiting: z.boolean(),
    content: content({ input: z.unknown().optional() }),
  }),
  event('step.finished', {
    runId,
    stepId: Id,
    status: z.enum(['done', 'failed', 'refused', 'unknown']),
    usage: Usage.optional(),
    content: content({ output: z.unknown().optional() }),
  }),
  event('approval.requested', { approval: ApprovalFacts, content: content({ input: z.unknown().optional() }) }),
  event('approval.ended', {
    approvalId: Id,
    status: ApprovalEnding,
    person: Id.optional(),
    content: content({ answer: z.string().optional() }),
  }),
  event('note.saved', { note: NoteFacts, runId, content: content({ name: z.string(), text: z.string() }) }),
  event('note.forgotten', { noteId: Id, runId }),
  AutomationConfigured,
  AutomationsListed,
  JobEnded,
  DeliveryRequested,
]);
export type CoordinatorEvent = z.infer<typeof CoordinatorEvent>;
