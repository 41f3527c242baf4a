import { z } from 'zod';
import { event } from './event.ts';
import { Principal, Schedule, Target, Work } from './jobs.ts';
import { MAX_RETRIES, MAX_TIMEOUT_MS } from './limits.ts';
import { Caller, Count, Destination, Handle, Id, nameOfCaller, TimeMs } from './values.ts';

// The commands and rows of automations and watches.

export const AutomationPlan = z.object({
  schedule: Schedule,
  to: z.array(Target),
  timeoutMs: Count.max(MAX_TIMEOUT_MS).optional(),
  maxRetries: Count.max(MAX_RETRIES).optional(),
});
export type AutomationPlan = z.infer<typeof AutomationPlan>;

const Configured = z.object({ plan: AutomationPlan, work: Work, enabled: z.boolean() });
export const ConfiguredAutomation = Configured.extend({ agentId: Handle });
export type ConfiguredAutomation = z.infer<typeof ConfiguredAutomation>;
/** Each agent of the type fires later by a share of `spreadMs` that is its own. */
export const TypeAutomation = Configured.extend({ spreadMs: Count });
export type TypeAutomation = z.infer<typeof TypeAutomation>;

/** The coordinator applies the config, and passes these on. Without `automation`, it has left the file. */
export const AutomationConfigured = event('automation.configured', {
  automationId: Handle,
  automation: ConfiguredAutomation.optional(),
});

export const AutomationsListed = event('automations.listed', { automationIds: z.array(Handle) });

export const WatchLimits = z.object({ perPerson: Count, minIntervalMs: Count, maxLifetimeMs: Count });
export type WatchLimits = z.infer<typeof WatchLimits>;

/** The run in which an agent used a tool. Its runner's host states this, never the agent's code. */
export const Asker = z.object({
  kind: z.literal('asker'),
  runId: Id,
  agentId: Handle,
  conversation: z.string(),
  person: Id,
  private: z.boolean(),
  /** Nobody outside the workspace, and no application, may name a destination. */
  insider: z.boolean(),
  desk: z.boolean().optional(),
  to: Destination.optional(),
});
export type Asker = z.infer<typeof Asker>;

export const Actor = z.union([Caller, Asker]);
export type Actor = z.infer<typeof Actor>;

export function nameOfActor(actor: Actor): string {
  return actor.kind === 'asker' ? actor.person : nameOfCaller(actor);
}

const command = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), by: Actor, ...shape });

export const AUTOMATION_COMMANDS = [
  command('automation.put', {
    automationId: Id,
    /** Refuses to replace one that exists. */
    onlyNew: z.boolean().optional(),
    agentId: Handle,
    plan: AutomationPlan,
    work: Work,
  }),
  /** Without `enabled`, it goes back to what the file says, and loses any edit. */
  command('automation.switch', { automationId: Id, enabled: z.boolean().optional() }),
  command('automation.run', { automationId: Id }),
  command('automation.delete', { automationId: Id }),
  z.object({
    type: z.literal('watch.set'),
    by: Asker,
    condition: z.string(),
    everyMs: Count.optional(),
    lifetimeMs: Count.optional(),
  }),
  command('watch.cancel', { watchId: Id }),
] as const;

export const AutomationFacts = AutomationPlan.extend({
  automationId: Id,
  agentId: Handle,
  origin: z.enum(['config', 'type', 'api', 'chat']),
  /** Who wrote it last. It runs with their rights. */
  author: Id,
  as: Principal,
  /** The person who must be able to post in a room for it to be posted there. */
  postsAs: Id.optional(),
  /** It answers its author alone. */
  private: z.boolean().optional(),
  /** The conversation in which it was asked for. */
  conversation: z.string().optional(),
  offsetMs: Count.optional(),
  enabledInFile: z.boolean().optional(),
  /** It is from the file, and this is a person's edit of it. */
  edited: z.boolean().optional(),
});
export type AutomationFacts = z.infer<typeof AutomationFacts>;

export interface AutomationRow extends AutomationFacts, Work {
  createdAtMs: number;
  /** What a person chose. It stands over the file. */
  enabledByHand?: boolean;
  /** While it is edited: what a revert brings back. */
  inFile?: AutomationFacts & Work;
  /** It has left the file, or its agent is retired. */
  removed?: boolean;
  nextAtMs?: number;
  /** The fire whose run has not ended. */
  running?: string;
}

export function isEnabled({ removed, enabledByHand, enabledInFile }: AutomationRow): boolean {
  return !removed && (enabledByHand ?? enabledInFile ?? false);
}

export function differsFromFile(row: AutomationRow): boolean {
  if (row.removed || row.enabledInFile === undefined) return false;
  return !!row.edited || isEnabled(row) !== row.enabledInFile;
}

export const FireStatus = z.enum(['running', 'completed', 'failed', 'cancelled', 'skipped', 'missed']);

export const FireFacts = z.object({
  fireId: Id,
  automationId: Id,
  scheduledAtMs: TimeMs,
  status: FireStatus,
  /** Who ran it by hand. */
  person: Id.optional(),
  /** How many fires were missed, from `scheduledAtMs` on. */
  missed: Count.optional(),
  /** Of one that runs, as they were when it began. */
  ...AutomationFacts.pick({ agentId: true, author: true, to: true, postsAs: true }).partial().shape,
});
export type FireFacts = z.infer<typeof FireFacts>;

export function idOfFire(automationId: string, scheduledAtMs: number): string {
  return `${automationId}/${String(scheduledAtMs).padStart(15, '0')}`;
}

export interface FireRow extends FireFacts {
  recordedAtMs: number;
  runId?: string;
  reason?: string;
}

export const WatchEnding = z.enum(['met', 'expired', 'cancelled', 'failed']);
export type WatchEnding = z.infer<typeof WatchEnding>;

export const WatchFacts = z.object({ watchId: Id, asker: Asker, everyMs: Count, expiresAtMs: TimeMs });
export type WatchFacts = z.infer<typeof WatchFacts>;

export interface WatchRow extends WatchFacts {
  status: 'active' | WatchEnding;
  condition?: string;
  checks: number;
  /** Checks in a row that failed. */
  failures: number;
  /** Absent while a check runs. */
  nextAtMs?: number;
}
