import type { Definition, Definitions, Driver } from '@onedoor/contracts';
import { automationProblems } from './automations.ts';
import type { Path, Problem } from './problems.ts';
import type { Behaviour, ConfigFile } from './schema.ts';
import { mapStrings } from './variables.ts';
import { messageTriggersOf, workflowProblems } from './workflows/compile.ts';

const DEFAULT_TIMEOUT_MS = 15 * 60_000;
const DEFAULT_LIMITS = { toolCallsPerRun: 50, repeatedCalls: 5, concurrentRuns: 250, tokensPerDay: 20_000_000 };
const FILE_KEYS = ['module', 'tools', 'skills'];
const GUIDE = { name: 'Guide', owner: 'operator@localhost' };

type Conduct = Omit<Behaviour, 'channel' | 'desk'>;

function driverOf(behaviour: Conduct, baseDir: string): Driver {
  const { instructions, model, module, a2a, agui, tools, mcp, skills } = behaviour;
  return { baseDir, instructions, model, module, a2a, agui, tools, mcp, skills };
}

/** The part of a config that is recorded in the log, with every default filled in. */
export function definitionsOf(file: ConfigFile, baseDir: string): Definitions {
  const { runsPerPersonPerMinute, ...sharedLimits } = file.limits;
  const conductOf = (behaviour: Conduct, access: Definition['access']): Definition => ({
    driver: driverOf(behaviour, baseDir),
    icon: behaviour.icon,
    access: behaviour.access ?? access,
    timeoutMs: behaviour.timeout ?? DEFAULT_TIMEOUT_MS,
    maxRetries: behaviour.maxRetries ?? 0,
    limits: { ...DEFAULT_LIMITS, ...sharedLimits, ...behaviour.limits },
    approvals: mapValues(behaviour.approvals ?? {}, ({ expires, ...rule }) => ({ ...rule, expiresMs: expires })),
    delegates: behaviour.delegates ?? [],
    listen: behaviour.listen,
    reads: behaviour.reads,
  });

  const define = (behaviour: Behaviour, access: Definition['access']): Definition => {
    const { enabled, name, visibility, room: existing, create } = behaviour.channel;
    const desk = deskOf(behaviour);
    return {
      ...conductOf(behaviour, access),
      room: enabled
        ? { name, private: visibility === 'private', existing, onRequest: create === 'on-request' }
        : undefined,
      desk: desk && conductOf(desk, []),
    };
  };

  const isEmpty = Object.keys({ ...file.agents, ...file.types }).length === 0;
  const agents: Definitions['agents'] = isEmpty
    ? { guide: { ...GUIDE, definition: conductOf({}, 'workspace') } }
    : mapValues(file.agents, (agent, id) => ({
        name: agent.name ?? id,
        owner: agent.owner,
        definition: define(agent, 'workspace'),
      }));
  const ids = Object.keys(agents);
  const defaultAgent = ids.length === 1 ? ids[0] : ids.find((id) => file.agents[id]?.default);
  const listeners = [...new Set([defaultAgent ?? [], ids].flat())].filter((id) => file.agents[id]?.listen?.length);
  return {
    settings: {
      admins: file.admins,
      watches: file.watches,
      runsPerPersonPerMinute,
      defaultAgent,
      listeners,
      workflowIds: Object.keys(file.workflows),
      messageTriggers: messageTriggersOf(file.workflows),
      platforms: (['slack', 'gchat'] as const).filter((platform) => file[platform]),
    },
    agents,
    types: mapValues(file.types, (type) => ({ ...define(type, []), automations: type.automations })),
    automations: file.automations,
    workflows: mapValues(file.workflows, ({ workflow }) => workflow),
  };
}

/** An agent that has a model has a desk, on that model unless the desk names its own. It shares nothing else that it runs with. */
function deskOf({ desk: { operators, ...desk } = {}, model, icon }: Behaviour): Conduct | undefined {
  if (!(desk.model ?? model)) return undefined;
  return {
    ...desk,
    model: desk.model ?? model,
    icon,
    access: operators === 'room' ? 'workspace' : operators,
  };
}

/** Faults that only show between one part of the file and another. */
export function crossProblems(file: ConfigFile): Problem[] {
  const defaults = Object.keys(file.agents).filter((id) => file.agents[id]?.default);
  const problems: Problem[] = defaults
    .slice(1)
    .map((id) => ({ path: ['agents', id, 'default'], message: `is also set on ${defaults[0]}. Keep one` }));
  for (const [path, behaviour] of behavioursOf(file)) {
    for (const [index, id] of (behaviour.delegates ?? []).entries()) {
      if (Object.hasOwn(file.agents, id)) continue;
      problems.push({ path: [...path, 'delegates', index], message: `names "${id}", which is not under "agents"` });
    }
    if (path[0] === 'types' && behaviour.channel.room) {
      problems.push({
        path: [...path, 'channel', 'room'],
        message: 'can belong to one agent only. Use "onedoor rooms bind" for an agent of this type',
      });
    }
    if (path[0] === 'types' && behaviour.listen) {
      problems.push({
        path: [...path, 'listen'],
        message: 'would make every agent of the type answer. Move it to an agent',
      });
    }
    const limited = (behaviour.limits?.costPerDay ?? file.limits.costPerDay) !== undefined;
    if (limited && behaviour.model && !behaviour.model.price) {
      problems.push({
        path: [...path, 'model'],
        message: 'needs a price, such as { input: 3, output: 15 }, for costPerDay to count',
      });
    }
  }
  return [
    ...problems,
    ...automationProblems(file.automations, file.agents),
    ...workflowProblems(file.workflows, file.agents),
  ];
}

/** Every text that an agent, a type or a desk runs with. */
export function driverStringsOf(file: ConfigFile): { at: Path; text: string; isFile: boolean }[] {
  const found: ReturnType<typeof driverStringsOf> = [];
  const gather = (root: Path, conduct: Conduct = {}): void => {
    const { baseDir: _baseDir, ...settings } = driverOf(conduct, '');
    mapStrings(settings, (text, at) => {
      found.push({ at: [...root, ...at], text, isFile: FILE_KEYS.includes(String(at[0])) });
      return text;
    });
  };
  for (const [root, behaviour] of behavioursOf(file)) {
    gather(root, behaviour);
    gather([...root, 'desk'], behaviour.desk);
  }
  return found;
}

function behavioursOf(file: ConfigFile): [string[], Behaviour][] {
  return (['agents', 'types'] as const).flatMap((section) =>
    Object.entries(file[section]).map(([id, behaviour]): [string[], Behaviour] => [[section, id], behaviour]),
  );
}

function mapValues<From, To>(
  record: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}
