import { ProvisionerCommand, ProvisionerEvent, type Recorded } from '@onedoor/contracts';
import { byType, type Rules } from '@onedoor/log';
import { evolvers } from './evolve.ts';
import { FOLLOWED, type Followed, followAgents } from './follow-agents.ts';
import { observeRoom } from './observe.ts';
import { decidePresence, followRoomChange, type PresenceResult, takePresenceResult } from './presence.ts';
import { joinedRooms, presences } from './presence-tables.ts';
import type { Decision, NameRules } from './reconcile.ts';
import { type Result, takeResult } from './results.ts';
import {
  renewSubscription,
  type SubscriptionResult,
  subscriptionNames,
  subscriptions,
  takeLapse,
  takeSubscriptionResult,
} from './subscriptions.ts';
import { bindings, knownAgents, plans, reviews, roomNames, rooms } from './tables.ts';

const MAX_CLOCK_LEAD_MS = 5 * 60_000;

export function provisionerRules(
  nameRules: NameRules,
  subscribing: string[] = [],
): Rules<ProvisionerCommand, ProvisionerEvent, Result | PresenceResult | SubscriptionResult> {
  return {
    name: 'channel-provisioner',
    tables: [
      knownAgents,
      plans,
      reviews,
      rooms,
      bindings,
      roomNames,
      presences,
      joinedRooms,
      subscriptions,
      subscriptionNames,
    ],
    commands: ProvisionerCommand,
    events: ProvisionerEvent,
    follows: { coordinator: [...FOLLOWED] },
    decide(input, given) {
      const decision = { ...given, nameRules, subscribing };
      if (input.kind === 'command') takeCommand(withCredibleTime(input.command, decision.nowMs), decision);
      else if (input.kind === 'event') followAgents(input.event as Recorded<Followed>, decision);
      else if (input.kind === 'result') {
        if (input.result.kind === 'presence') takePresenceResult(input.result, decision);
        else if (input.result.kind === 'subscription') takeSubscriptionResult(input.result, decision);
        else takeResult(input.result, decision);
      } else if (input.table === subscriptions.name) renewSubscription(input.key, decision);
      else {
        const { platform, agentId, pausedUntilMs } = decision.need(rooms, input.key);
        if (pausedUntilMs !== undefined) decision.emit({ type: 'room.resumed', platform, agentId });
      }
      return undefined;
    },
    evolve: byType(evolvers),
  };
}

/** The latest news stands, so news from the future would override all that came after it. */
function withCredibleTime(command: ProvisionerCommand, nowMs: number): ProvisionerCommand {
  const isFromFuture = 'happenedAtMs' in command && command.happenedAtMs > nowMs + MAX_CLOCK_LEAD_MS;
  return isFromFuture ? { ...command, happenedAtMs: nowMs } : command;
}

function takeCommand(command: ProvisionerCommand, decision: Decision): void {
  if (command.type === 'room.observe') {
    observeRoom(command, decision);
    followRoomChange(command, decision);
  } else if (command.type === 'subscription.lapse') takeLapse(command, decision);
  else decidePresence(command, decision);
}
