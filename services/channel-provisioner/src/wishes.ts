import { renderRoomName } from '@onedoor/config';
import type { Definition, KnownAgent, RoomPlan, RoomWish } from '@onedoor/contracts';

export function planOf({ room, icon, desk }: Definition): RoomPlan {
  return { room, icon, operators: Array.isArray(desk?.access) ? desk.access : [], hasDesk: desk !== undefined };
}

/** Undefined if the agent is to have no room. */
export function wishFor(agent: KnownAgent, { room, icon, operators, hasDesk }: RoomPlan): RoomWish | undefined {
  const { agentId: id, name, owner, request } = agent;
  if (!room || (room.onRequest && !request)) return undefined;
  // A name in another alphabet would leave every such agent's room with the same name.
  const spellable = /[a-z0-9]/i.test(name.normalize('NFKD'));
  return {
    name: renderRoomName(room.name, { id, name: spellable ? name : id, type: agent.agentType ?? '', owner }),
    private: room.private,
    existing: request?.existing ?? room.existing,
    people: [...new Set([owner, ...(agent.operators ?? []), ...operators])],
    topic: hasDesk
      ? `The staff desk of ${name}. Write here, with no mention, to ask how it is doing or to steer it.`
      : `Write here, with no mention, to reach ${name}.`,
    introduction: hasDesk
      ? 'Hello! This is my staff desk. Write here, with no mention, to ask about my health, runs, failures, memory and usage, or to pause and resume me.'
      : 'Hello! This is my room. Write here, with no mention, and I will answer in the thread.',
    author: { name, icon },
    retired: agent.retired ?? false,
  };
}
