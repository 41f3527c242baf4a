import { type AutomationView, readAutomation, viewOfAutomation, viewOfFire, viewOfWatch } from '@onedoor/config';
import { type AutomationRow, Handle, OnedoorError } from '@onedoor/contracts';
import { type Database, findAutomation, listAutomations, listFires, listWatches } from '@onedoor/db';
import { type ClientOptions, OPERATOR, withClient } from '../client.ts';
import { parseFlag, print, printTable, remark } from '../output.ts';

const EVERYTHING = { limit: 1_000_000 };
const FIRES_SHOWN = 20;
const by = OPERATOR;

export const stateOf = ({
  state,
  differs_from_file: differs,
}: Pick<AutomationView, 'state' | 'differs_from_file'>): string =>
  differs ? `${state} (differs from the file)` : state;
const whenOf = ({ cron, timezone, every, at }: AutomationView): string =>
  cron ? `${cron} ${timezone}` : every ? `every ${every}` : `at ${at}`;

async function need(db: Database, id: string): Promise<AutomationRow> {
  const row = await findAutomation(db, by, id);
  if (row) return row;
  throw new OnedoorError('not_found', `There is no automation "${id}". "onedoor automations list" shows them.`);
}

export function list(options: ClientOptions & { agent?: string }): Promise<void> {
  return withClient(options, async ({ db }) => {
    const { rows } = await listAutomations(db, by, { ...EVERYTHING, agentId: options.agent });
    const lines = rows
      .map((row) => viewOfAutomation(row, 1))
      .map((view) => [view.id, view.agent, whenOf(view), stateOf(view), (view.enabled && view.next_fires[0]) || '']);
    printTable(['ID', 'AGENT', 'WHEN', 'STATE', 'NEXT'], lines, 'There are no automations.');
  });
}

export function show(id: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const row = await need(db, id);
    const view = viewOfAutomation(row);
    const places = view.to.map((place) => (typeof place === 'string' ? place : Object.entries(place)[0]?.join(':')));
    const facts = {
      ...{ State: stateOf(view), Agent: view.agent, When: whenOf(view), Playbook: view.playbook, Task: view.task },
      ...{ To: places.join(', '), Author: `${view.author} (${view.origin})` },
      [view.enabled ? 'Next' : 'Next, if enabled']: view.next_fires.join(', '),
    };
    for (const [name, value] of Object.entries(facts)) if (value) print(`${name}: ${value}`);
    const fires = (await listFires(db, row, { limit: FIRES_SHOWN })).rows.map(viewOfFire).map((fire) => {
      const status = fire.missed ? `${fire.missed} missed` : fire.status;
      return [fire.scheduled_at, status, fire.run_id ?? '', fire.run_by ?? '', fire.reason ?? ''];
    });
    printTable(['SCHEDULED', 'STATUS', 'RUN', 'RUN BY', 'REASON'], fires, 'It has not fired yet.');
  });
}

export function put(id: string, options: ClientOptions & { agent: string; to: string[] }): Promise<void> {
  const { data: _data, agent, to, ...written } = options;
  const targets = to.map((place) => {
    const [, platform, room] = /^(\w+):(.*)$/.exec(place) ?? [];
    return platform ? { [platform]: room } : place;
  });
  const read = readAutomation({ ...written, to: targets });
  if ('fault' in read) throw new OnedoorError('cli.bad_flag', read.fault);
  const names = { automationId: parseFlag('The id', Handle, id), agentId: parseFlag('--agent', Handle, agent) };
  return withClient(options, async ({ submit }) => {
    const command = { type: 'automation.put', by, ...names, ...read } as const;
    const { created } = await submit<{ created: boolean }, 'scheduler'>('scheduler', command);
    remark(
      created ? `Created, disabled. "onedoor automations enable ${id}" starts it.` : `${id} is as you described it.`,
    );
  });
}

export function setSwitch(automationId: string, enabled: boolean | undefined, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db, submit }) => {
    await submit('scheduler', { type: 'automation.switch', by, automationId, enabled });
    const view = viewOfAutomation(await need(db, automationId), 1);
    const next = view.state === 'enabled' ? ` It fires next at ${view.next_fires[0]}.` : '';
    remark(`${automationId} is ${stateOf(view)}.${next}`);
  });
}

export function run(automationId: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ submit }) => {
    await submit('scheduler', { type: 'automation.run', by, automationId });
    remark(`Started. "onedoor automations show ${automationId}" shows how it goes.`);
  });
}

export function remove(automationId: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ submit }) => {
    await submit('scheduler', { type: 'automation.delete', by, automationId });
    remark(`Deleted ${automationId}.`);
  });
}

export function watches(options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const lines = (await listWatches(db, by, EVERYTHING)).rows
      .map(viewOfWatch)
      .map((view) => [view.id, view.agent, view.person, view.every, view.expires_at, view.condition ?? '']);
    printTable(['ID', 'AGENT', 'PERSON', 'EVERY', 'EXPIRES', 'CONDITION'], lines, 'There are no active watches.');
  });
}

export function cancelWatch(watchId: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ submit }) => {
    await submit('scheduler', { type: 'watch.cancel', by, watchId });
    remark(`${watchId} is not watched any more.`);
  });
}
