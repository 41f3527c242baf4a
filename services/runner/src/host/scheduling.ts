import { parseDurationMs, readAutomation, viewOfAutomation, viewOfFire, viewOfWatch } from '@onedoor/config';
import {
  type Asker,
  type AutomationRow,
  PERSON_ROOM_PREFIX,
  type RunRow,
  type SchedulerCommand,
  type Target,
} from '@onedoor/contracts';
import { findAutomation, findRow, findSettings, listAutomations, listFires, listWatches } from '@onedoor/db';
import type { RunnerOptions } from './options.ts';
import type { Redactor } from './redactor.ts';

const PAGE = { limit: 500 };
const MAX_LISTED = 100;
const LATEST_FIRES = 3;

type Written = { id: string; to: string[] } & Record<string, unknown>;

export type ScheduleRequest = { stepId: string } & (
  | { action: 'list-automations' | 'list-watches' }
  | { action: 'create'; written: Written }
  | { action: 'run' | 'disable' | 'delete' | 'unwatch'; id: string }
  | { action: 'watch'; condition: string; every?: string; expiresIn?: string }
);

/** Carries out an agent's tools for automations and watches, with the rights of the person who asked for its run. */
export async function schedule(
  { log, db }: RunnerOptions,
  { run, redactor, signal }: { run: RunRow; redactor: Redactor; signal(): AbortSignal },
  request: ScheduleRequest,
): Promise<unknown> {
  if (run.headless || run.job) throw new Error('Only a person can ask for this.');
  const { runId, agentId, conversation, person, desk, to } = run;
  const insider = person.includes('@') && !run.sender?.outsider && !run.app;
  const by: Asker = { kind: 'asker', runId, agentId, conversation, person, private: run.private, insider, desk, to };
  // The key names the step, so that a later attempt finds what an earlier one did.
  const submit = async <Result>(body: SchedulerCommand): Promise<Result> => {
    const command = { key: `tool:${runId}:${request.stepId}`, body: redactor.clean(body) };
    const outcome = await log.commands.submit<Result, 'scheduler'>('scheduler', command, signal());
    if ('refused' in outcome) throw new Error(outcome.message);
    return outcome.result;
  };
  const describe = async (row: AutomationRow): Promise<object> => {
    const view = viewOfAutomation(row, LATEST_FIRES);
    const fires = (await listFires(db, row, { limit: LATEST_FIRES })).rows.map(viewOfFire);
    // This is said aloud, and what was written in another conversation stays there.
    const isAsInFile = row.enabledInFile !== undefined && !row.edited;
    const hidden = !isAsInFile && row.conversation !== conversation && !run.private;
    const { id, cron, timezone, every, at, state, next_fires: next } = view;
    const statuses = fires.map(({ scheduled_at, status }) => ({ scheduled_at, status }));
    if (hidden) return { id, cron, timezone, every, at, state, next_fires: next, latest_fires: statuses };
    return { ...view, latest_fires: fires };
  };

  switch (request.action) {
    case 'list-automations':
      return Promise.all((await listAutomations(db, by, PAGE)).rows.slice(0, MAX_LISTED).map(describe));
    case 'list-watches':
      return (await listWatches(db, by, PAGE)).rows.slice(0, MAX_LISTED).map(viewOfWatch);
    case 'create': {
      const { id, to: places, ...written } = request.written;
      const read = readAutomation({ ...written, to: 'owner' });
      if ('fault' in read) throw new Error(read.fault);
      const platform = to?.platform ?? (await findSettings(db))?.platforms[0];
      const plan = { ...read.plan, to: places.map((place) => targetOf(place, by, platform)) };
      const automationId = id.trim().toLowerCase();
      await submit({ type: 'automation.put', by, automationId, agentId, onlyNew: true, plan, work: read.work });
      const row = await findAutomation(db, by, automationId);
      const next = `It is disabled until the person, or your owner, enables it: in the console, or with "onedoor automations enable ${automationId}". Tell them so.`;
      return { ...(row && viewOfAutomation(row)), next };
    }
    case 'run':
      return submit({ type: 'automation.run', by, automationId: request.id }).then(() => 'Started.');
    case 'disable':
      return submit({ type: 'automation.switch', by, automationId: request.id, enabled: false }).then(
        () => 'Disabled.',
      );
    case 'delete':
      return submit({ type: 'automation.delete', by, automationId: request.id }).then(() => 'Deleted.');
    case 'unwatch':
      return submit({ type: 'watch.cancel', by, watchId: request.id }).then(() => 'Cancelled.');
    case 'watch': {
      const [everyMs, lifetimeMs] = [request.every, request.expiresIn].map(durationOf);
      const body = { type: 'watch.set', by, condition: request.condition, everyMs, lifetimeMs } as const;
      const row = await findRow(db, 'watches', (await submit<{ watchId: string }>(body)).watchId);
      return row && viewOfWatch(row);
    }
  }
}

function durationOf(text: string | undefined): number | undefined {
  const durationMs = text ? parseDurationMs(text) : undefined;
  if (text && !durationMs) throw new Error(`"${text}" is not a duration with a unit, such as 90s, 15m or 24h.`);
  return durationMs;
}

function targetOf(written: string, { to, person }: Asker, platform: string | undefined): Target {
  if (!platform) throw new Error('No chat platform is connected, so there is nowhere to send it.');
  const word = written.trim().toLowerCase();
  const on = { platform, workspace: to?.workspace };
  if (word === 'here' && to) return { ...on, room: to.room };
  const address = word === 'here' || word === 'me' ? person : word;
  if (/^[^\s@]+@[^\s@]+$/.test(address)) return { ...on, room: PERSON_ROOM_PREFIX + address };
  if (word.startsWith('#')) return { ...on, room: word };
  throw new Error(`"${written}" cannot be sent to. Use "here", a "#room" or an email address.`);
}
