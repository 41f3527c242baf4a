import { type JobEnded, type Outcome, type Recorded, SchedulerCommand } from '@onedoor/contracts';
import { byType, type Evolvers, type Handlers, type Rules } from '@onedoor/log';
import { FOLLOWED_DEFINITIONS, FOLLOWED_ROOMS, type Followed, followAgents, reviewType } from './agents/follow.ts';
import { agentEvolvers, knownAgents, knownTypes, members, ownRooms, profiles, settings } from './agents/tables.ts';
import { fireIfDue, fireListener } from './automations/fire.ts';
import { deleteAutomation, putAutomation, runAutomation, switchAutomation } from './automations/manage.ts';
import { authors, automationEvolvers, automations, fires } from './automations/tables.ts';
import type { Decision } from './decision.ts';
import { SchedulerEvent } from './events.ts';
import { followJob, type JobResult, jobEvolvers, jobs, type Listeners, takeJobResult } from './jobs/jobs.ts';
import { type LocateResult, postEvolvers, posts, takeLocation } from './posts/posts.ts';
import { watchEvolvers, watchers, watches } from './watches/tables.ts';
import { cancelWatch, checkIfDue, setWatch, watchListener } from './watches/watches.ts';
import { closeErrand, type ErrandResult } from './workflows/errands.ts';
import { workflowListener } from './workflows/resume.ts';
import { WORKFLOW_TABLES, workflowEvolvers, workflows } from './workflows/tables.ts';
import {
  FOLLOWED_BY_WORKFLOWS,
  followForWorkflows,
  isWorkflowNews,
  runWorkflow,
  startIfDue,
  takeWebhook,
} from './workflows/triggers.ts';

export type Result = ErrandResult | JobResult | LocateResult;

const commandHandlers: Handlers<SchedulerCommand, Decision, Outcome | undefined> = {
  'automation.put': putAutomation,
  'automation.switch': switchAutomation,
  'automation.run': runAutomation,
  'automation.delete': deleteAutomation,
  'watch.set': setWatch,
  'watch.cancel': cancelWatch,
  'workflow.hook': takeWebhook,
  'workflow.run': runWorkflow,
};

const evolvers: Evolvers<SchedulerEvent> = {
  ...agentEvolvers,
  ...jobEvolvers,
  ...postEvolvers,
  ...automationEvolvers,
  ...watchEvolvers,
  ...workflowEvolvers,
};

const listeners: Listeners = { automation: fireListener, watch: watchListener, workflow: workflowListener };

const timers: Record<string, (key: string, decision: Decision) => void> = {
  [knownTypes.name]: reviewType,
  [automations.name]: fireIfDue,
  [watches.name]: checkIfDue,
  [workflows.name]: startIfDue,
};

const decideCommand = byType<SchedulerCommand, Decision, Outcome | undefined>(commandHandlers);

function follow(event: Followed | JobEnded, decision: Decision): void {
  if (event.type === 'job.ended') followJob(event, decision, listeners);
  else followAgents(event, decision);
}

function takeResult(result: Result, decision: Decision): void {
  if (result.kind === 'job') takeJobResult(result, decision, listeners);
  else if (result.kind === 'errand') closeErrand(result, decision);
  else takeLocation(result, decision, listeners);
}

export const schedulerRules: Rules<SchedulerCommand, SchedulerEvent, Result> = {
  name: 'scheduler',
  tables: [
    ...[settings, knownAgents, knownTypes, members, ownRooms, profiles],
    ...[jobs, posts],
    ...WORKFLOW_TABLES,
    ...[automations, fires, authors, watches, watchers],
  ],
  commands: SchedulerCommand,
  events: SchedulerEvent,
  follows: {
    coordinator: [...FOLLOWED_DEFINITIONS, ...FOLLOWED_BY_WORKFLOWS, 'job.ended'],
    'channel-provisioner': [...FOLLOWED_ROOMS],
  },
  decide(input, decision) {
    if (input.kind === 'command') return decideCommand(input.command, decision);
    if (input.kind === 'event' && isWorkflowNews(input.event)) followForWorkflows(input.event, decision);
    else if (input.kind === 'event') follow(input.event as Recorded<Followed | JobEnded>, decision);
    if (input.kind === 'result') takeResult(input.result, decision);
    if (input.kind === 'due') timers[input.table]?.(input.key, decision);
    return undefined;
  },
  evolve: byType(evolvers),
};
