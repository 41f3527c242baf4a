import { dryRun, graphOf, roomOfSample, Sample, viewOfDryRun, viewOfExecution, viewOfWorkflow } from '@onedoor/config';
import { OnedoorError } from '@onedoor/contracts';
import {
  type Database,
  type FoundWorkflow,
  findSettings,
  findSwitchedWorkflow,
  listExecutions,
  listWorkflows,
  namesOfJoinedRoom,
  SWITCH_PENDING,
} from '@onedoor/db';
import { stringify } from 'yaml';
import { type ClientOptions, OPERATOR, withClient } from '../client.ts';
import { parseFlag, print, printTable, remark } from '../output.ts';
import { stateOf } from './automations.ts';

const MAX_WORKFLOWS_LISTED = 10_000;
const PAGE_EXECUTIONS = 30;

function printYaml(value: unknown): void {
  print(
    stringify(value, (_key, inner) => inner ?? undefined, { aliasDuplicateObjects: false, lineWidth: 0 }).trimEnd(),
  );
}

async function findWorkflow(db: Database, id: string): Promise<FoundWorkflow> {
  const [found] = await listWorkflows(db, OPERATOR, { id, limit: 1 });
  if (!found) throw new OnedoorError('not_found', `There is no workflow "${id}". "onedoor workflows list" shows them.`);
  return found;
}

export function list(options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const views = (await listWorkflows(db, OPERATOR, { limit: MAX_WORKFLOWS_LISTED })).map(viewOfWorkflow);
    printTable(
      ['ID', 'OWNER', 'STATE', 'TRIGGER', 'NEXT FIRE', 'OPEN'],
      views.map((view) => [
        view.id,
        view.owner,
        stateOf(view),
        view.trigger,
        view.next_fire ?? '',
        `${view.open_executions}`,
      ]),
      'There are no workflows. They are written under "workflows" in the config.',
    );
  });
}

export function show(id: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const { nodes, edges } = graphOf((await findWorkflow(db, id)).workflow);
    for (const node of nodes) {
      print(`${node.id} (${node.kind}) ${JSON.stringify(node.settings)}`);
      for (const { to, label } of edges.filter(({ from }) => from === node.id))
        print(`  -> ${to ?? 'end'}${label ? `  [${label}]` : ''}`);
    }
  });
}

export function setSwitch(id: string, enabled: boolean | undefined, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db, submit }) => {
    const { workflowId } = (await findWorkflow(db, id)).row;
    const command = { type: 'workflow.switch', caller: OPERATOR, workflowId, enabled } as const;
    const result = await submit<{ enabled: boolean }>('coordinator', command);
    const found = await findSwitchedWorkflow(db, OPERATOR, workflowId, result.enabled);
    remark(found ? `${workflowId} is ${stateOf(viewOfWorkflow(found))}.` : SWITCH_PENDING);
  });
}

export function run(id: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db, submit }) => {
    const { workflowId } = (await findWorkflow(db, id)).row;
    const command = { type: 'workflow.run', caller: OPERATOR, workflowId } as const;
    const { executionId } = await submit<{ executionId: string }, 'scheduler'>('scheduler', command);
    remark(`Started. "onedoor executions show ${executionId}" shows how it goes.`);
  });
}

interface SampleFlags extends ClientOptions, Partial<Pick<Sample, 'room' | 'sender' | 'bot' | 'mention'>> {
  body?: string;
  response?: string[];
}

function sampleOf(
  text: string | undefined,
  { room, sender, bot, mention, body = '{}', response = [] }: SampleFlags,
): Sample {
  const responses = response.map((pair) => {
    const [, stepId, answer] = /^([\w-]+)=(.*)$/s.exec(pair) ?? [];
    if (!stepId) throw new OnedoorError('cli.bad_flag', '--response must be STEP=TEXT, such as triage=URGENT.');
    return [stepId, answer];
  });
  const sample = parseFlag('--room', Sample, {
    text,
    room,
    sender,
    bot,
    mention,
    responses: Object.fromEntries(responses),
  });
  try {
    return { ...sample, body: JSON.parse(body) };
  } catch {
    throw new OnedoorError('cli.bad_flag', `--body must be JSON, such as '{"status":"red"}'.`);
  }
}

export function rehearse(workflowId: string, text: string | undefined, options: SampleFlags): Promise<void> {
  const sample = sampleOf(text, options);
  return withClient(options, async ({ db }) => {
    const { workflow } = await findWorkflow(db, workflowId);
    const rooms = await namesOfJoinedRoom(db, roomOfSample(workflow, sample));
    printYaml(
      viewOfDryRun(dryRun(workflow, sample, { workflowId, settings: await findSettings(db), rooms }, Date.now())),
    );
    remark('No agent ran, nobody was asked and nothing was posted.');
  });
}

export function listLatest(options: ClientOptions & { workflow?: string; cursor?: string }): Promise<void> {
  return withClient(options, async ({ db }) => {
    const views = (await listExecutions(db, OPERATOR, { ...options, limit: PAGE_EXECUTIONS })).map(viewOfExecution);
    printTable(
      ['ID', 'STARTED', 'WORKFLOW', 'STATUS', 'PATH'],
      views.map((view) => [
        view.execution_id,
        view.started_at ?? '',
        view.workflow,
        view.status,
        view.path.map(({ step }) => step).join(' > '),
      ]),
      'There are no executions.',
    );
    if (views.length === PAGE_EXECUTIONS) remark(`For earlier ones, add --cursor ${views.at(-1)?.execution_id}`);
  });
}

export function showExecution(id: string, options: ClientOptions): Promise<void> {
  return withClient(options, async ({ db }) => {
    const [execution] = await listExecutions(db, OPERATOR, { id, limit: 1 });
    if (!execution)
      throw new OnedoorError('not_found', `There is no execution "${id}". "onedoor executions list" shows the latest.`);
    printYaml(viewOfExecution(execution));
  });
}
