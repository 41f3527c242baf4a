import { z } from 'zod';
import { ConfiguredAutomation, TypeAutomation, WatchLimits } from './automations.ts';
import { MessageFilter } from './message-filter.ts';
import { Count, Email, Handle, Id } from './values.ts';
import { MessageTrigger, Workflow } from './workflows.ts';

const Strings = z.record(z.string(), z.string());

export const ModelSettings = z.strictObject({
  provider: z.enum(['anthropic', 'openai', 'google', 'openai-compatible']),
  id: z.string().min(1),
  apiKey: z.string().optional(),
  baseUrl: z.string().optional(),
  headers: Strings.optional(),
  contextTokens: z.int().min(1000).optional(),
  maxOutputTokens: z.int().positive().optional(),
  /** Per million tokens, in the currency of `costPerDay`. */
  price: z.strictObject({ input: z.number().nonnegative(), output: z.number().nonnegative() }).optional(),
});
export type ModelSettings = z.infer<typeof ModelSettings>;

export const McpSettings = z.strictObject({
  url: z.string().optional(),
  headers: Strings.optional(),
  command: z.string().optional(),
  args: z.array(z.string()).optional(),
  env: Strings.optional(),
});
export type McpSettings = z.infer<typeof McpSettings>;

export const RemoteSettings = z.strictObject({
  url: z.string().min(1),
  headers: Strings.optional(),
  /** Whether the same message may be sent again when a crash leaves its outcome unknown. */
  idempotent: z.boolean().optional(),
});
export type RemoteSettings = z.infer<typeof RemoteSettings>;

/** What a runner executes. It is stored with `${NAME}` unexpanded. With no way to answer, it is the guide. */
export const Driver = z.object({
  baseDir: z.string(),
  instructions: z.string().optional(),
  model: ModelSettings.optional(),
  module: z.string().optional(),
  a2a: RemoteSettings.optional(),
  agui: RemoteSettings.optional(),
  tools: z.array(z.string()).optional(),
  mcp: z.record(z.string(), McpSettings).optional(),
  skills: z.array(z.string()).optional(),
});
export type Driver = z.infer<typeof Driver>;

export function isGuide({ model, module, a2a, agui }: Driver): boolean {
  return !(model ?? module ?? a2a ?? agui);
}

export const ApprovalRule = z.object({
  required: z.boolean(),
  approvers: z.array(Email).optional(),
  expiresMs: Count.optional(),
  /** Allowed in advance for runs that have nobody to ask. */
  headless: z.boolean().optional(),
});
export type ApprovalRule = z.infer<typeof ApprovalRule>;

export const Access = z.union([z.enum(['workspace', 'anyone']), z.array(Email)]);
export type Access = z.infer<typeof Access>;

export const AgentLimits = z.object({
  toolCallsPerRun: Count,
  repeatedCalls: Count,
  concurrentRuns: Count,
  tokensPerDay: Count,
  costPerDay: z.number().nonnegative().optional(),
});
export type AgentLimits = z.infer<typeof AgentLimits>;

export const RoomSettings = z.object({
  /** A Liquid template. */
  name: z.string(),
  private: z.boolean(),
  existing: Id.optional(),
  onRequest: z.boolean(),
});
export type RoomSettings = z.infer<typeof RoomSettings>;

const Conduct = z.object({
  driver: Driver,
  icon: z.string().optional(),
  access: Access,
  timeoutMs: Count,
  maxRetries: Count,
  limits: AgentLimits,
  approvals: z.record(z.string(), ApprovalRule),
  delegates: z.array(Handle),
  listen: z.array(MessageFilter).optional(),
  /** Rooms that it may read, besides those that it listens to. */
  reads: z.array(Id).optional(),
});

/**
 * How an agent, or every agent of a type, behaves. Stored by digest, so that a run keeps the one it began with. Its
 * staff desk is a definition too, and is stored by its own digest as well.
 */
export const Definition = Conduct.extend({
  room: RoomSettings.optional(),
  desk: Conduct.optional(),
  automations: z.record(Handle, TypeAutomation).optional(),
});
export type Definition = z.infer<typeof Definition>;

export const Settings = z.object({
  admins: z.array(Email),
  runsPerPersonPerMinute: Count,
  watches: WatchLimits.optional(),
  defaultAgent: Handle.optional(),
  /** The agents that listen to some room, so that routing need not read them all. */
  listeners: z.array(Handle).optional(),
  workflowIds: z.array(Handle).optional(),
  /** In the order in which they are tried. */
  messageTriggers: z.array(MessageTrigger).optional(),
  /** Those that the config connects. */
  platforms: z.array(Id),
});
export type Settings = z.infer<typeof Settings>;

/** The part of the config that is recorded in the log. */
export const Definitions = z.object({
  settings: Settings,
  agents: z.record(Handle, z.object({ name: z.string(), owner: Email, definition: Definition })),
  types: z.record(Handle, Definition),
  automations: z.record(Handle, ConfiguredAutomation).optional(),
  workflows: z.record(Handle, Workflow).optional(),
});
export type Definitions = z.infer<typeof Definitions>;

export function roomsOfAgent({ listen = [], reads = [] }: Definition): string[] {
  return [...new Set([...listen.flatMap(({ room }) => room ?? []), ...reads])];
}

export function ruleFor(definition: Pick<Definition, 'approvals'>, tool: string): ApprovalRule | undefined {
  return Object.hasOwn(definition.approvals, tool) ? definition.approvals[tool] : undefined;
}

/**
 * Whether a tool may run, must wait for a person, or is out of reach. The runner uses it to choose what a model is
 * offered, and the coordinator to decide each call.
 */
export function permissionFor(
  rule: ApprovalRule | undefined,
  tool: { readOnly: boolean; sensitive: boolean },
  run: { headless: boolean; planning: boolean },
): 'allowed' | 'ask' | 'refused' {
  if (run.planning && !tool.readOnly) return 'refused';
  if (!(rule?.required ?? tool.sensitive)) return 'allowed';
  if (!run.headless) return 'ask';
  return rule?.headless ? 'allowed' : 'refused';
}
