import {
  type CommandOf,
  digestOfValue,
  isAdmin,
  mayManage,
  nameOfCaller,
  type Outcome,
  refuse,
  type Triggers,
  triggersInFile,
  triggersOf,
} from '@onedoor/contracts';
import { noSuchAgent } from '../agents/manage.ts';
import { agents, findAgent, SETTINGS_KEY, settings, settingsOf } from '../agents/tables.ts';
import type { Decision, SliceEvolvers } from '../decision.ts';

export const overrideEvolvers = {
  'triggers.overridden'({ agentId, overrides }, rows) {
    rows.patch(agents, agentId, { overrides });
    const others = settingsOf(rows)?.listenersByHand?.filter((other) => other !== agentId) ?? [];
    rows.patch(settings, SETTINGS_KEY, { listenersByHand: overrides.listen?.length ? [...others, agentId] : others });
  },
} satisfies SliceEvolvers;

export function overrideTriggers(command: CommandOf<'triggers.override'>, decision: Decision): Outcome {
  const { caller, agentId } = command;
  const current = findAgent(decision, agentId);
  if (!current || !mayManage(caller, current.agent, settingsOf(decision))) return noSuchAgent(agentId);
  const inFile = triggersInFile(current.definition);

  // The agent would hear everything in that room, and its owner would read it.
  const heard = [...inFile.listen, ...triggersOf(current).listen];
  const isNew = command.listen?.some(
    ({ room, platform }) => !heard.some((one) => one.room === room && (!one.platform || one.platform === platform)),
  );
  if (isNew && !isAdmin(caller, settingsOf(decision)))
    return refuse('forbidden', 'Only an admin may have an agent listen to another room.');

  const before = current.agent.overrides ?? {};
  // Choosing what the file says is no override, so that a later change of the file takes effect.
  const chosen = <Name extends keyof Triggers>(
    name: Name,
    value?: Triggers[Name] | null,
  ): Triggers[Name] | undefined => {
    if (value === undefined) return before[name];
    return value === null || digestOfValue(value) === digestOfValue(inFile[name]) ? undefined : value;
  };
  const overrides = { mention: chosen('mention', command.mention), listen: chosen('listen', command.listen) };
  if (digestOfValue(overrides) !== digestOfValue(before))
    decision.emit({ type: 'triggers.overridden', agentId, overrides, person: nameOfCaller(caller) });
  return { result: {} };
}
