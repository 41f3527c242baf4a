import { type BindingEvent, type CoordinatorEvent, digestOfValue } from '@onedoor/contracts';
import { configureAutomation, inheritAutomations } from '../automations/configure.ts';
import type { Decision } from '../decision.ts';
import { keyOfMember, knownAgents, knownTypes, members, profiles } from './tables.ts';

const REVIEW_PAGE_AGENTS = 200;

export const FOLLOWED_DEFINITIONS = [
  'settings.changed',
  'definition.recorded',
  'type.defined',
  'type.removed',
  'agent.defined',
  'agent.retired',
  'automation.configured',
] as const;
export const FOLLOWED_ROOMS = ['room.bound', 'room.unbound'] as const;

export type Followed = Extract<
  CoordinatorEvent | BindingEvent,
  { type: (typeof FOLLOWED_DEFINITIONS | typeof FOLLOWED_ROOMS)[number] }
>;

export function followAgents(event: Followed, decision: Decision): void {
  switch (event.type) {
    case 'settings.changed':
      decision.emit({ type: 'settings.noted', settings: event.settings });
      break;
    case 'definition.recorded': {
      const { icon, automations = {} } = event.definition;
      decision.emit({ type: 'profile.noted', digest: event.digest, profile: { icon, automations } });
      break;
    }
    case 'type.defined':
      noteType(event.typeId, event.definition, decision);
      break;
    case 'type.removed':
      noteType(event.typeId, undefined, decision);
      break;
    case 'agent.defined':
      decision.emit({ type: 'agent.noted', agent: event.agent });
      inheritAutomations(event.agent.agentId, decision);
      break;
    case 'agent.retired':
      decision.emit({ type: 'agent.dropped', agentId: event.agentId });
      inheritAutomations(event.agentId, decision);
      break;
    case 'automation.configured':
      configureAutomation(event.automationId, event.automation, decision);
      break;
    default: {
      const room = event.type === 'room.bound' ? event.room : undefined;
      decision.emit({ type: 'agent.housed', agentId: event.agentId, platform: event.platform, room });
    }
  }
}

function noteType(typeId: string, definition: string | undefined, decision: Decision): void {
  const carriedBy = (digest: string | undefined): string =>
    digestOfValue(digest === undefined ? {} : decision.need(profiles, digest).automations);
  const old = decision.get(knownTypes, typeId);
  const review = old !== undefined && carriedBy(old.definition) !== carriedBy(definition);
  decision.emit({ type: 'type.noted', typeId, definition, review });
}

/** Gives one page of a type's agents its latest automations. */
export function reviewType(typeId: string, decision: Decision): void {
  const { members: count, reviewed } = decision.need(knownTypes, typeId);
  if (reviewed === undefined) return;
  const length = Math.min(count - reviewed, REVIEW_PAGE_AGENTS);
  // All are asked for before any is used, so that they are read together.
  const page = Array.from({ length }, (_, index) => decision.get(members, keyOfMember(typeId, reviewed + index)));
  for (const agent of page.map((member) => member && decision.get(knownAgents, member.agentId))) {
    if (agent) inheritAutomations(agent.agentId, decision);
  }
  decision.emit({ type: 'type.reviewed', typeId, agents: reviewed + length });
}
