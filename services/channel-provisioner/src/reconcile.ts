import {
  digestOfValue,
  type KnownAgent,
  keyOn,
  type ProvisionerEvent,
  type RoomPlan,
  type RoomRow,
} from '@onedoor/contracts';
import type { Decision as AnyDecision } from '@onedoor/log';
import { knownAgents, plans, REVIEW_KEY, reviews, roomNames, rooms } from './tables.ts';
import { wishFor } from './wishes.ts';

const NAMES_TRIED_IN_ORDER = 5;

/** A valid room name from any text, on one platform. Each `variant` from 2 gives another. */
export type NameRules = Record<string, (wanted: string, variant: number) => string>;
/** `subscribing` are the platforms on which hearing a whole room needs a subscription. */
export type Decision = AnyDecision<ProvisionerEvent> & { nameRules: NameRules; subscribing: string[] };

export function keyOfPlan({ agentType, definition = '' }: Pick<KnownAgent, 'agentType' | 'definition'>): string {
  return agentType ? `type:${agentType}` : definition;
}

/** Brings an agent's wish, on each platform, up to date. */
export function reconcileAgent(agentId: string, decision: Decision): void {
  const agent = decision.get(knownAgents, agentId);
  const plan: RoomPlan | undefined = agent && decision.get(plans, keyOfPlan(agent));
  if (!agent || !plan) return;
  const wish = wishFor(agent, plan);
  for (const platform of decision.get(reviews, REVIEW_KEY)?.platforms ?? []) {
    const old = decision.get(rooms, keyOn(platform, agentId));
    if (digestOfValue(old?.wish) !== digestOfValue(wish))
      decision.emit({ type: 'room.wished', platform, agentId, wish });
    if (old || wish) settleRoom(decision.need(rooms, keyOn(platform, agentId)), decision);
  }
}

/** Makes the changes that need no call to the platform: lets go of a room that is not wanted, and names a new one. */
export function settleRoom(row: RoomRow, decision: Decision): void {
  const { platform, agentId, wish, room } = row;
  if (room !== undefined && !isWanted(row)) decision.emit({ type: 'room.unbound', platform, agentId, room });
  const now = decision.need(rooms, keyOn(platform, agentId));
  if (wish && !wish.retired && !wish.existing && now.name === undefined) nameRoom(now, decision);
}

function isWanted({ wish, boundFor, made }: RoomRow): boolean {
  return wish !== undefined && wish.existing === boundFor && (made === true || !wish.retired);
}

/** Records a name before anything is created with it. That record is what finds the room again after a crash. */
export function nameRoom({ platform, agentId, wish, name: taken }: RoomRow, decision: Decision): void {
  const nameFor = decision.nameRules[platform];
  if (!wish || !nameFor) return;
  for (let tries = 1; ; tries++) {
    // Past a few, a jump keeps a thousand agents of one name from each walking through all the others' names.
    const name = nameFor(
      wish.name,
      tries <= NAMES_TRIED_IN_ORDER ? tries : 1000 + Math.floor(decision.random() * 999_000),
    );
    const holder = decision.get(roomNames, keyOn(platform, name))?.agentId;
    // Starting afresh, an agent may try a name that it had, and so find its old room again.
    if (holder !== undefined && (holder !== agentId || taken !== undefined)) continue;
    decision.emit({ type: 'room.named', platform, agentId, name });
    return;
  }
}
