import {
  type AutomationPlan,
  type ConfiguredAutomation,
  Handle,
  MAX_RETRIES,
  type TypeAutomation,
  type WatchLimits,
  type Work,
} from '@onedoor/contracts';
import { z } from 'zod';
import { type Problem, problemsOf, wordIssue } from './problems.ts';
import { scheduleOf, scheduleShape } from './schedule.ts';
import { Targets } from './targets.ts';
import { anyCase, Duration, Switch, Text, Timeout, Whole } from './values.ts';

const MAX_TASK_LENGTH = 16_000;

/** The same keys in the config, the API, the CLI and an agent's tool. */
const Written = z.strictObject({
  ...scheduleShape,
  task: Text.max(MAX_TASK_LENGTH).optional(),
  playbook: Text.max(100).toLowerCase().optional(),
  to: Targets,
  timeout: Timeout.optional(),
  maxRetries: Whole(0, MAX_RETRIES).optional(),
});

export interface Described {
  plan: AutomationPlan;
  work: Work;
}

function describe(written: z.infer<typeof Written>, context: z.RefinementCtx): Described {
  const { task, playbook, to, timeout: timeoutMs, maxRetries } = written;
  if (!task && !playbook) context.addIssue('needs a task or a playbook');
  return { plan: { schedule: scheduleOf(written, context), to, timeoutMs, maxRetries }, work: { task, playbook } };
}

/** Reads an automation that is not in the file. */
export function readAutomation(written: unknown): Described | { fault: string } {
  const parsed = Written.transform(describe).safeParse(written, { error: wordIssue });
  if (parsed.success) return parsed.data;
  const faults = problemsOf(parsed.error).map(({ path, message }) => `${path.join('.') || 'It'} ${message}`);
  return { fault: faults.join('; ') };
}

const InFile = Written.extend({ enabled: Switch.default(false) });

export const Automations = z.record(
  Handle,
  InFile.extend({ agent: anyCase(Handle) }).transform(
    (written, context): ConfiguredAutomation => ({
      ...describe(written, context),
      agentId: written.agent,
      enabled: written.enabled,
    }),
  ),
);

export const TypeAutomations = z.record(
  Handle,
  InFile.extend({
    spread: z.preprocess((value) => (/^0[a-z]*$/i.test(String(value)) ? '1ms' : value), Duration).prefault('5m'),
  }).transform(
    (written, context): TypeAutomation => ({
      ...describe(written, context),
      enabled: written.enabled,
      spreadMs: written.spread,
    }),
  ),
);

export const Watches = z
  .strictObject({
    perPerson: Whole(0, 1000).default(10),
    minInterval: Duration.prefault('1m'),
    maxLifetime: Duration.prefault('7d'),
  })
  .transform(
    ({ perPerson, minInterval, maxLifetime }): WatchLimits => ({
      perPerson,
      minIntervalMs: minInterval,
      maxLifetimeMs: maxLifetime,
    }),
  );

export function automationProblems(automations: Record<string, ConfiguredAutomation>, agents: object): Problem[] {
  return Object.entries(automations)
    .filter(([, { agentId }]) => !Object.hasOwn(agents, agentId))
    .map(([id, { agentId }]) => ({
      path: ['automations', id, 'agent'],
      message: `names "${agentId}", which is not under "agents"`,
    }));
}
