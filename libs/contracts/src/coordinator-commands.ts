import { z } from 'zod';
import { CHAT_COMMANDS } from './chat.ts';
import { consoleCommands } from './console.ts';
import { Definitions } from './definition.ts';
import { StartJob } from './jobs.ts';
import { MAX_RETRIES, MAX_TIMEOUT_MS } from './limits.ts';
import { Artifact, Caller, Count, Email, Handle, Id, Mode, Said, TimeMs, Usage } from './values.ts';
import { REVIEW_COMMANDS, SwitchWorkflow } from './workflows.ts';

export const StepKind = z.enum(['model', 'tool', 'step', 'question', 'plan']);
export type StepKind = z.infer<typeof StepKind>;

export const StepRequest = z.object({
  stepId: Id,
  kind: StepKind,
  name: Id,
  /** Changes nothing, so plan mode allows it. */
  readOnly: z.boolean(),
  /** May be repeated when a crash leaves its outcome unknown. */
  idempotent: z.boolean(),
  /** Needs approval, unless the config says otherwise. */
  sensitive: z.boolean(),
  input: z.unknown().optional(),
  /** Why it cannot run at all. It is recorded as failed, and nobody is asked to approve it. */
  mistake: z.string().optional(),
});
export type StepRequest = z.infer<typeof StepRequest>;

/** `wait` parks the attempt. `settled` means that the step may not run, and that this is recorded in its place. */
export type StepVerdict =
  { verdict: 'go' | 'wait' } | { verdict: 'settled'; status: 'failed' | 'refused' | 'unknown'; reason: string };

export const StepResult = z.object({
  stepId: Id,
  failed: z.boolean(),
  usage: Usage.optional(),
  output: z.unknown().optional(),
});
export type StepResult = z.infer<typeof StepResult>;

export const AttemptEnding = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('answered'), response: z.string(), artifacts: z.array(Artifact).optional() }),
  z.object({ kind: z.literal('failed'), error: z.string(), permanent: z.boolean() }),
  z.object({ kind: z.literal('parked'), spentMs: Count }),
  /** No runner holds it any more. */
  z.object({ kind: z.literal('lost') }),
  /** The process that ran it died. `alone` says that no other run can be to blame. */
  z.object({ kind: z.literal('crashed'), error: z.string(), alone: z.boolean() }),
]);
export type AttemptEnding = z.infer<typeof AttemptEnding>;

export const NoteKind = z.enum(['memory', 'playbook']);
export type NoteKind = z.infer<typeof NoteKind>;

const attempt = { runId: Id, attempt: Count };
const command = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export const CoordinatorCommand = z.discriminatedUnion('type', [
  ...CHAT_COMMANDS,
  ...REVIEW_COMMANDS,
  SwitchWorkflow,
  command('input.ignore', { reason: z.string().max(200) }),
  command('run.start', {
    caller: Caller,
    agentId: Id.optional(),
    conversationKey: Id.optional(),
    mode: Mode,
    headless: z.boolean(),
    timeoutMs: Count.max(MAX_TIMEOUT_MS).optional(),
    maxRetries: Count.max(MAX_RETRIES),
    sentAtMs: TimeMs,
    content: Said,
  }),
  StartJob,
  command('run.cancel', { caller: Caller, runId: Id }),
  command('run.delegate', { runId: Id, agentId: Id, task: z.string() }),
  command('session.reset', { caller: Caller, agentId: Id.optional(), conversationKey: Id }),
  command('session.summarise', { ...attempt, throughTurn: Count, summary: z.string() }),
  command('step.begin', { ...attempt, ...StepRequest.shape }),
  command('step.finish', { ...attempt, ...StepResult.shape }),
  command('attempt.linger', attempt),
  command('attempt.end', { ...attempt, ending: AttemptEnding }),
  command('approval.decide', { caller: Caller, approvalId: Id, granted: z.boolean(), answer: z.string().optional() }),
  command('note.save', {
    ...attempt,
    kind: NoteKind,
    name: z.string().min(1).max(100),
    text: z.string(),
    shared: z.boolean(),
  }),
  command('note.forget', { ...attempt, kind: NoteKind, name: z.string().min(1).max(100) }),
  command('config.apply', { definitions: Definitions, dryRun: z.boolean() }),
  command('agent.put', {
    caller: Caller,
    agentId: Handle,
    agentType: Id,
    owner: Email,
    name: z.string().min(1).max(200).optional(),
    operators: z.array(Email).max(100).optional(),
    data: z.record(z.string(), z.unknown()).optional(),
  }),
  command('agent.switch', { caller: Caller, agentId: Id, enabled: z.boolean() }),
  command('agent.retire', { caller: Caller, agentId: Id }),
  command('room.request', { caller: Caller, agentId: Id, existing: Id.optional() }),
  command('desk.switch', { ...attempt, enabled: z.boolean() }),
  command('file.upload', { person: Id, digest: Id, bytes: Count }),
  command('key.create', { hash: Id, holder: Caller }),
  command('key.revoke', { keyId: Id }),
  ...consoleCommands,
]);
export type CoordinatorCommand = z.infer<typeof CoordinatorCommand>;
export type CommandOf<Type extends CoordinatorCommand['type']> = Extract<CoordinatorCommand, { type: Type }>;
