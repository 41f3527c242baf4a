import {
  applyFilter,
  type ChatMessage,
  type FilterFacts,
  keyOn,
  type MessageFilter,
  triggersOf,
} from '@onedoor/contracts';
import type { RowReader } from '@onedoor/log';
import { type CurrentAgent, findAgent, settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { findIdentity, idOfSender, routes } from './tables.ts';

/** The agents that listen anywhere, the default first. */
function listeners(rows: RowReader): CurrentAgent[] {
  const { listeners: inFile = [], listenersByHand: byHand } = settingsOf(rows) ?? {};
  const agentIds = byHand?.length ? [...new Set([...inFile, ...byHand])] : inFile;
  return agentIds.flatMap((agentId) => findAgent(rows, agentId) ?? []).filter(({ available }) => available);
}

function namesOfRoom(rows: RowReader, { platform, room }: ChatMessage['place']): string[] {
  const { firstId = room, name } = rows.get(routes, keyOn(platform, room)) ?? {};
  return name ? [room, firstId, `#${name.toLowerCase()}`] : [room, firstId];
}

export function factsOf(decision: Decision, { place, sender }: ChatMessage): FilterFacts {
  return { rooms: namesOfRoom(decision, place), identity: findIdentity(decision, idOfSender(place.platform, sender)) };
}

/** The agent that a mention with no handle reaches, in a room that some listen to. */
export function agentOfRoom(rows: RowReader, place: ChatMessage['place']): string | undefined {
  const names = namesOfRoom(rows, place);
  const isHere = ({ platform = place.platform, room = '' }: MessageFilter): boolean =>
    platform === place.platform && names.includes(room);
  return listeners(rows).find((current) => triggersOf(current).mention && triggersOf(current).listen.some(isHere))
    ?.agent.agentId;
}

export function whoListens(message: ChatMessage, decision: Decision): string[] | 'needs-identity' {
  const found: string[] = [];
  for (const current of listeners(decision)) {
    const verdicts = triggersOf(current).listen.map((filter) =>
      applyFilter(filter, message, factsOf(decision, message)),
    );
    if (verdicts.includes('passes')) found.push(current.agent.agentId);
    else if (verdicts.includes('needs-identity')) return 'needs-identity';
  }
  return found;
}
