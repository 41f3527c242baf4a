import { nextFire } from '@onedoor/config';
import {
  type Actor,
  AutomationPlan,
  type AutomationRow,
  digestOfValue,
  Handle,
  idOfFire,
  isEnabled,
  keyOfPlace,
  mayManage,
  maySeeAutomation,
  nameOfActor,
  type Outcome,
  type Refusal,
  refuse,
  type SchedulerCommandOf,
  type Target,
  Work,
} from '@onedoor/contracts';
import { knownAgents, settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { define, reschedule, revertEdit } from './configure.ts';
import { startFire } from './fire.ts';
import { authorship, refusalOf } from './rights.ts';
import { asInFile, automations } from './tables.ts';

type Put = SchedulerCommandOf<'automation.put'>;

function find(by: Actor, automationId: string, decision: Decision): AutomationRow | Refusal {
  const row = decision.get(automations, automationId);
  const agent = row && decision.get(knownAgents, row.agentId);
  if (row && agent && maySeeAutomation(by, row, agent, settingsOf(decision))) return row;
  return refuse('not_found', `You have no automation "${automationId}".`);
}

const inFile = ({ automationId }: AutomationRow): Refusal =>
  refuse('conflict', `The automation "${automationId}" is from the config. Change it there.`);

/** Creates an automation, disabled, or changes one. Whoever writes it is its author from then on. */
export function putAutomation(command: Put, decision: Decision): Outcome {
  const { by, automationId, agentId, plan, work } = command;
  const agent = decision.get(knownAgents, agentId);
  const old = decision.get(automations, automationId);
  // Being an admin is not enough: a run spends its owner's credentials.
  const allowed = agent && (by.kind === 'asker' ? by.agentId === agentId && !by.desk : mayManage(by, agent, undefined));
  if (!allowed || agent.retired)
    return refuse('not_found', `There is no agent "${agentId}" that you own or operate. Check its id.`);
  if (old && (command.onlyNew || 'refused' in find(by, automationId, decision)))
    return refuse('conflict', `The id "${automationId}" is taken. Choose another.`);
  if (old?.enabledInFile !== undefined) return editOverFile(command, old, decision);
  const id = Handle.safeParse(automationId);
  if (!id.success) return refuse('invalid', `The id ${id.error.issues[0]?.message}.`);
  const refusal = refusalOf(command, old, decision);
  if (refusal) return refusal;

  const origin = by.kind === 'asker' ? 'chat' : 'api';
  const to = plan.to.map((target) => asBefore(target, old));
  define({ ...plan, to, ...authorship(by, to, decision), automationId, agentId, origin }, work, decision);
  const row = decision.need(automations, automationId);
  // What a person enabled is not what it says now.
  if (row !== old && by.kind === 'app' && isEnabled(row)) setSwitch(row, false, by, decision);
  return { result: { created: !old } };
}

/** A destination is written without its workspace, so one that an edit leaves alone keeps the one that it had. */
function asBefore(target: Target, old: AutomationRow | undefined): Target {
  if (typeof target === 'string' || target.workspace) return target;
  const isSame = (one: Target): boolean => typeof one !== 'string' && keyOfPlace(one) === keyOfPlace(target);
  return old?.to.find(isSame) ?? target;
}

function editOverFile(command: Put, old: AutomationRow, decision: Decision): Outcome {
  const { by, automationId, agentId, plan, work } = command;
  if (old.removed) return isRemoved(old);
  // The file may enable it at any time, and only a person decides what runs.
  if (by.kind === 'app' || by.kind === 'asker' || agentId !== old.agentId) return inFile(old);
  const refusal = refusalOf(command, old, decision);
  if (refusal) return refusal;

  const file = asInFile(old);
  if (digestOfValue([plan, work]) === digestOfValue([AutomationPlan.parse(file), Work.parse(file)]))
    revertEdit(old, nameOfActor(by), decision);
  else {
    const { origin, enabledInFile, offsetMs } = file;
    // Never private: the agent's owner must still see it, and be able to revert it.
    const edit = { ...plan, ...authorship(by, plan.to, decision), private: undefined, edited: true };
    define({ ...edit, automationId, agentId, origin, enabledInFile, offsetMs }, work, decision);
  }
  return { result: { created: false } };
}

function setSwitch(row: AutomationRow, enabled: boolean | undefined, by: Actor, decision: Decision): void {
  const { automationId } = row;
  // To agree with the file is to follow it again.
  const byHand = enabled === row.enabledInFile ? undefined : enabled;
  if (byHand === row.enabledByHand) return;
  decision.emit({ type: 'automation.switched', automationId, enabled: byHand, person: nameOfActor(by) });
  reschedule(automationId, row, decision);
}

const isRemoved = ({ automationId }: AutomationRow): Refusal =>
  refuse('conflict', `The automation "${automationId}" is no longer in the config, or its agent is retired.`);

export function switchAutomation(command: SchedulerCommandOf<'automation.switch'>, decision: Decision): Outcome {
  const { by, automationId, enabled } = command;
  const row = find(by, automationId, decision);
  if ('refused' in row) return row;
  if (enabled !== false && (by.kind === 'asker' || by.kind === 'app'))
    return refuse('forbidden', 'Only a person enables an automation. Use a personal key, the console or the CLI.');
  if (enabled === undefined && row.enabledInFile === undefined)
    return refuse('conflict', `The automation "${automationId}" is not from the config. Enable or disable it.`);
  if (enabled && row.removed) return isRemoved(row);
  if (enabled && !isEnabled(row) && nextFire(row.schedule, decision.nowMs, row.offsetMs) === undefined)
    return refuse('conflict', 'Its time has passed. Give it a new one, or run it now.');
  setSwitch(row, enabled, by, decision);
  if (enabled === undefined) revertEdit(decision.need(automations, automationId), nameOfActor(by), decision);
  return { result: {} };
}

/** It need not be enabled, so that it can be tried first. */
export function runAutomation({ by, automationId }: SchedulerCommandOf<'automation.run'>, decision: Decision): Outcome {
  const row = find(by, automationId, decision);
  if ('refused' in row) return row;
  if (by.kind === 'asker' && !by.desk) return refuse('forbidden', 'Only the staff desk runs an automation.');
  if (row.removed) return isRemoved(row);
  if (row.running) return refuse('conflict', 'Its last fire is still running. Wait for that, or cancel its run.');
  const fireId = `${idOfFire(automationId, decision.nowMs)}-${decision.newId('now')}`;
  startFire(row, { fireId, automationId, scheduledAtMs: decision.nowMs, person: nameOfActor(by) }, decision);
  return { result: { fireId } };
}

export function deleteAutomation(command: SchedulerCommandOf<'automation.delete'>, decision: Decision): Outcome {
  const { by, automationId } = command;
  const row = find(by, automationId, decision);
  if ('refused' in row) return row;
  if (row.enabledInFile !== undefined && !row.removed) return inFile(row);
  if (by.kind === 'asker' && by.person !== row.author)
    return refuse('forbidden', 'Only its author can have it deleted.');
  decision.emit({ type: 'automation.deleted', automationId, person: nameOfActor(by) });
  return { result: {} };
}
