import { CoordinatorCommand, CoordinatorEvent, type Outcome, type Recorded } from '@onedoor/contracts';
import { byType, type Evolvers, type Handlers, type Rules } from '@onedoor/log';
import { applyConfig } from './agents/apply-config.ts';
import { agentEvolvers } from './agents/evolve.ts';
import { createKey, revokeKey } from './agents/keys.ts';
import { putAgent, requestRoom, retireAgent, switchAgent, switchFromDesk } from './agents/manage.ts';
import { agents, apiKeys, definitions, settings, types } from './agents/tables.ts';
import { endLogin, loginEvolvers, logins, startLogin } from './console/logins.ts';
import { minutes } from './console/minutes.ts';
import { overrideEvolvers, overrideTriggers } from './console/overrides.ts';
import { retryEvolvers, retryRun } from './console/retry.ts';
import type { Decision } from './decision.ts';
import { endFarewell, farewellEvolvers } from './farewells.ts';
import { configured, jobEvolvers } from './jobs/configured.ts';
import { followPost, type PartSent, SCHEDULED_POST_MARKER, scheduledPostEvolvers } from './jobs/scheduled-posts.ts';
import {
  enclosures,
  startJobWithEnclosures,
  switchWorkflow,
  workflowDigests,
  workflowEvolvers,
} from './jobs/workflows.ts';
import { forgetNote, noteEvolvers, notes, saveNote } from './notes/notes.ts';
import { chatHandlers } from './routing/commands.ts';
import { routingEvolvers } from './routing/evolve.ts';
import { FOLLOWED_ROOM_EVENTS, followRooms, type RoomNews } from './routing/follow-rooms.ts';
import { ignore } from './routing/ignore.ts';
import { chains, held, people, rates, routes, takenThreads, threads } from './routing/tables.ts';
import { cancelRunById, resetSessionByKey, startRun } from './runs/api-commands.ts';
import { endAttempt } from './runs/attempts.ts';
import { delegate } from './runs/delegate.ts';
import { runEvolvers } from './runs/evolve.ts';
import { admitBacklog, launchRun } from './runs/lifecycle.ts';
import { previewEvolvers, requestPreview } from './runs/previews.ts';
import { type EffectResult, takeResult } from './runs/results.ts';
import { summariseSession } from './runs/sessions.ts';
import { backlog, conversations, loads, runs, summaries } from './runs/tables.ts';
import { decideApproval, expireIfDue } from './steps/approvals.ts';
import { stepEvolvers } from './steps/evolve.ts';
import { reviewHandlers } from './steps/reviews.ts';
import { beginStep, finishStep } from './steps/steps.ts';
import { approvals, steps } from './steps/tables.ts';
import { recordUpload, uploadEvolvers } from './uploads.ts';

const commandHandlers: Handlers<CoordinatorCommand, Decision, Outcome | undefined> = {
  ...chatHandlers,
  ...reviewHandlers,
  'input.ignore': ({ reason }, decision) => ignore(reason, decision),
  'run.start': startRun,
  'job.start': startJobWithEnclosures,
  'run.cancel': cancelRunById,
  'run.delegate': delegate,
  'session.reset': resetSessionByKey,
  'session.summarise': summariseSession,
  'step.begin': beginStep,
  'step.finish': finishStep,
  'attempt.linger': requestPreview,
  'attempt.end': (command, decision) => (endFarewell(command, decision) ? undefined : endAttempt(command, decision)),
  'approval.decide': decideApproval,
  'note.save': saveNote,
  'note.forget': forgetNote,
  'config.apply': applyConfig,
  'agent.put': putAgent,
  'agent.switch': switchAgent,
  'agent.retire': retireAgent,
  'room.request': requestRoom,
  'desk.switch': switchFromDesk,
  'file.upload': recordUpload,
  'key.create': createKey,
  'key.revoke': revokeKey,
  'login.start': startLogin,
  'login.end': endLogin,
  'run.retry': retryRun,
  'triggers.override': overrideTriggers,
  'workflow.switch': switchWorkflow,
};

const evolvers: Evolvers<CoordinatorEvent> = {
  ...agentEvolvers,
  ...routingEvolvers,
  ...runEvolvers,
  ...previewEvolvers,
  ...farewellEvolvers,
  ...stepEvolvers,
  ...noteEvolvers,
  ...jobEvolvers,
  ...workflowEvolvers,
  ...scheduledPostEvolvers,
  ...loginEvolvers,
  ...retryEvolvers,
  ...overrideEvolvers,
  ...uploadEvolvers,
};

const decideCommand = byType<CoordinatorCommand, Decision, Outcome | undefined>(commandHandlers);

function takeTimer(table: string, key: string, decision: Decision): void {
  if (table === loads.name) admitBacklog(decision, key);
  else if (table === approvals.name) expireIfDue(key, decision);
  else if (decision.need(runs, key).retryAtMs !== undefined) launchRun(decision, decision.need(runs, key));
}

export const coordinatorRules: Rules<CoordinatorCommand, CoordinatorEvent, EffectResult> = {
  name: 'coordinator',
  tables: [
    ...[logins, minutes],
    ...[settings, definitions, types, agents, apiKeys, configured, enclosures, workflowDigests],
    ...[routes, threads, takenThreads, chains, people, held, rates],
    ...[runs, conversations, summaries, loads, backlog],
    ...[steps, approvals, notes],
  ],
  commands: CoordinatorCommand,
  events: CoordinatorEvent,
  follows: { 'channel-provisioner': FOLLOWED_ROOM_EVENTS, outbox: ['part.sent'] },
  followsOnlyWith: { outbox: SCHEDULED_POST_MARKER },
  decide(input, decision) {
    if (input.kind === 'command') return decideCommand(input.command, decision);
    if (input.kind === 'event' && input.from === 'outbox') followPost(input.event as Recorded<PartSent>, decision);
    else if (input.kind === 'event') followRooms(input.event as Recorded<RoomNews>, decision);
    if (input.kind === 'result') takeResult(input.result, decision);
    if (input.kind === 'due') takeTimer(input.table, input.key, decision);
    return undefined;
  },
  evolve: byType(evolvers),
};
