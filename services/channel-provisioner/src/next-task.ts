import type { RoomRow, RoomWish } from '@onedoor/contracts';

export type Task =
  | { kind: 'create'; name: string; wish: RoomWish }
  | { kind: 'attach'; existing: string }
  | { kind: 'invite'; room: string; people: string[]; manager?: string }
  | { kind: 'topic'; room: string; topic: string }
  | { kind: 'archive'; room: string };

/** The next thing to do to make a room match its wish. */
export function nextTask({
  wish,
  room,
  name,
  made,
  topic,
  invited = [],
  lost,
  pausedUntilMs,
}: RoomRow): Task | undefined {
  if (!wish || lost || pausedUntilMs !== undefined) return undefined;
  if (room === undefined) {
    if (wish.existing) return wish.retired ? undefined : { kind: 'attach', existing: wish.existing };
    // A creation that has a name may have happened already, so it is seen through, even for a retired agent.
    return name === undefined ? undefined : { kind: 'create', name, wish };
  }
  if (wish.retired) return made ? { kind: 'archive', room } : undefined;
  // Only when our own text changes, so that a topic that a person wrote stays.
  if (made && topic !== wish.topic) return { kind: 'topic', room, topic: wish.topic };
  const people = wish.people.filter((email) => !invited.includes(email));
  // The owner is the first of them.
  return people.length > 0 ? { kind: 'invite', room, people, manager: made ? wish.people[0] : undefined } : undefined;
}
