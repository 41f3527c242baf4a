import type { BindingEvent, PresenceEvent } from '@onedoor/contracts';
import { keyOn } from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { routes } from './tables.ts';

export type RoomNews = BindingEvent | Extract<PresenceEvent, { type: 'room.joined' }>;

export const FOLLOWED_ROOM_EVENTS: RoomNews['type'][] = ['room.bound', 'room.unbound', 'room.moved', 'room.joined'];

/** A decider reads only its own tables, so the coordinator keeps a copy of what routing needs. */
export function followRooms(event: RoomNews, decision: Decision): void {
  const { platform, room } = event;
  if (event.type === 'room.moved') decision.emit({ type: 'route.moved', platform, room, to: event.to });
  else if (event.type !== 'room.joined') {
    const agentId = event.type === 'room.bound' ? event.agentId : undefined;
    decision.emit({ type: 'route.changed', platform, room, agentId });
  } else if (event.name && event.name !== decision.get(routes, keyOn(platform, room))?.name) {
    decision.emit({ type: 'route.named', platform, room, name: event.name });
  }
}
