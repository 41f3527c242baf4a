import type { BindingEvent } from '@onedoor/contracts';
import type { Decision } from '../decision.ts';

export const FOLLOWED_ROOM_EVENTS: BindingEvent['type'][] = ['room.bound', 'room.unbound', 'room.moved'];

/** A decider reads only its own tables, so the coordinator keeps a copy of what routing needs. */
export function followRooms(event: BindingEvent, decision: Decision): void {
  const { platform, room } = event;
  if (event.type === 'room.moved') decision.emit({ type: 'route.moved', platform, room, to: event.to });
  else
    decision.emit({
      type: 'route.changed',
      platform,
      room,
      agentId: event.type === 'room.bound' ? event.agentId : undefined,
    });
}
