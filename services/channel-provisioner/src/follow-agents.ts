import { type CoordinatorEvent, digestOfValue, type KnownAgent, keyOn } from '@onedoor/contracts';
import { type Decision, keyOfPlan, reconcileAgent } from './reconcile.ts';
import { knownAgents, plans, REVIEW_KEY, reviews, rooms } from './tables.ts';
import { planOf } from './wishes.ts';

export const FOLLOWED = [
  'settings.changed',
  'definition.recorded',
  'type.defined',
  'agent.defined',
  'agent.retired',
  'room.requested',
] as const;
export type Followed = Extract<CoordinatorEvent, { type: (typeof FOLLOWED)[number] }>;

export function followAgents(event: Followed, decision: Decision): void {
  const platforms = decision.get(reviews, REVIEW_KEY)?.platforms ?? [];
  const note = (agent: KnownAgent): void => {
    decision.emit({ type: 'agent.noted', agent });
    reconcileAgent(agent.agentId, decision);
  };

  switch (event.type) {
    case 'settings.changed':
      // This is what covers the agents that were born before a platform was connected.
      if (event.settings.platforms.join() !== platforms.join()) {
        decision.emit({ type: 'review.started', platforms: event.settings.platforms });
      }
      break;
    case 'definition.recorded':
      decision.emit({ type: 'plan.noted', key: event.digest, plan: planOf(event.definition) });
      break;
    case 'type.defined': {
      const key = keyOfPlan({ agentType: event.typeId });
      const [old, plan] = [decision.get(plans, key), decision.need(plans, event.definition)];
      if (digestOfValue(old) === digestOfValue(plan)) break;
      decision.emit({ type: 'plan.noted', key, plan });
      if (old) decision.emit({ type: 'review.started', platforms });
      break;
    }
    case 'agent.defined': {
      const { agentId, name, owner, definition, agentType, operators } = event.agent;
      const old = decision.get(knownAgents, agentId);
      note({ agentId, name, owner, definition, agentType, operators, request: old?.request });
      if (old?.retired) startAfresh(agentId, platforms, decision);
      break;
    }
    case 'agent.retired':
      note({ ...decision.need(knownAgents, event.agentId), retired: true });
      break;
    case 'room.requested': {
      const agent = decision.need(knownAgents, event.agentId);
      // Asking again for a room must not replace an existing one that is bound and well.
      const isLost = platforms.some((platform) => decision.get(rooms, keyOn(platform, event.agentId))?.lost);
      note({ ...agent, request: { existing: event.existing ?? (isLost ? undefined : agent.request?.existing) } });
      startAfresh(event.agentId, platforms, decision);
    }
  }
}

/** A person's request is what replaces a lost room, and what retries a refusal at once. */
function startAfresh(agentId: string, platforms: string[], decision: Decision): void {
  for (const platform of platforms) {
    const { room, lost, pausedUntilMs } = decision.get(rooms, keyOn(platform, agentId)) ?? {};
    if (room !== undefined && lost) decision.emit({ type: 'room.unbound', platform, agentId, room });
    else if (pausedUntilMs !== undefined) decision.emit({ type: 'room.resumed', platform, agentId });
  }
  reconcileAgent(agentId, decision);
}
