import {
  type AutomationRow,
  differsFromFile,
  type FireRow,
  FireStatus,
  isEnabled,
  WatchEnding,
  type WatchRow,
} from '@onedoor/contracts';
import { z } from 'zod';
import { firesFrom, nextFire } from './next-fire.ts';
import { keysOfSchedule, wordDuration } from './schedule.ts';
import { writtenTarget } from './targets.ts';

// Automations and watches in the keys with which they are written, for the API, the CLI and an agent's tools.

const NEXT_FIRES = 5;

const timeOf = (atMs: number): string => new Date(atMs).toISOString();
const text = z.string().nullable();

export const AutomationView = z.object({
  id: z.string(),
  agent: z.string(),
  ...{ cron: text, timezone: text, every: text, at: text, task: text, playbook: text, timeout: text },
  max_retries: z.number().nullable(),
  to: z.array(z.union([z.string(), z.record(z.string(), z.string())])),
  enabled: z.boolean(),
  state: z.enum(['enabled', 'disabled', 'finished', 'removed']),
  running: z.boolean(),
  origin: z
    .enum(['config', 'type', 'api', 'chat'])
    .describe('An edit of one from the config or a type is an override.'),
  author: z.string(),
  differs_from_file: z.boolean().describe('Someone edited, enabled or disabled it by hand.'),
  next_fires: z.array(z.string()).describe('While it is disabled: when it would fire, if it were enabled now.'),
});
export type AutomationView = z.infer<typeof AutomationView>;

export function viewOfAutomation(row: AutomationRow, nextFires = NEXT_FIRES): AutomationView {
  const { schedule, offsetMs, nextAtMs, task = null, playbook = null, origin, author, removed } = row;
  const enabled = isEnabled(row);
  const firstMs = enabled || removed ? nextAtMs : nextFire(schedule, Date.now(), offsetMs);
  return {
    ...{ id: row.automationId, agent: row.agentId, cron: null, timezone: null, every: null, at: null },
    ...keysOfSchedule(schedule),
    ...{ task, playbook, enabled, origin, author },
    timeout: row.timeoutMs ? wordDuration(row.timeoutMs) : null,
    max_retries: row.maxRetries ?? null,
    to: row.to.map(writtenTarget),
    state: removed ? 'removed' : !enabled ? 'disabled' : nextAtMs === undefined ? 'finished' : 'enabled',
    running: row.running !== undefined,
    differs_from_file: differsFromFile(row),
    next_fires: firesFrom(schedule, firstMs, nextFires, offsetMs).map(timeOf),
  };
}

export const FireView = z.object({
  scheduled_at: z.string(),
  recorded_at: z.string(),
  status: FireStatus,
  run_id: text,
  run_by: text.describe('Who ran it by hand.'),
  missed: z.number().nullable().describe('How many fires were missed, from this one on. It counts up to 1,000.'),
  reason: text,
});
export type FireView = z.infer<typeof FireView>;

export function viewOfFire(row: FireRow): FireView {
  const { status, runId = null, person = null, missed = null, reason = null } = row;
  const times = { scheduled_at: timeOf(row.scheduledAtMs), recorded_at: timeOf(row.recordedAtMs) };
  return { ...times, status, run_id: runId, run_by: person, missed, reason };
}

export const WatchView = z.object({
  id: z.string(),
  agent: z.string(),
  person: z.string(),
  condition: text,
  status: z.enum(['active', ...WatchEnding.options]),
  every: z.string(),
  checks: z.number(),
  expires_at: z.string(),
});
export type WatchView = z.infer<typeof WatchView>;

export function viewOfWatch(row: WatchRow): WatchView {
  const { watchId: id, asker, condition = null, status, checks } = row;
  const times = { every: wordDuration(row.everyMs), expires_at: timeOf(row.expiresAtMs) };
  return { id, agent: asker.agentId, person: asker.person, condition, status, checks, ...times };
}
