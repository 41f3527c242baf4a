import { Email, PERSON_ROOM_PREFIX, type Target } from '@onedoor/contracts';
import { z } from 'zod';
import { Room } from './listening.ts';
import { anyCase, Text } from './values.ts';

const MAX_TARGETS = 20;
const FORMS = '{ slack: "#room" }, { slack: ann@example.com }, { email: ann@example.com }, owner or room';

const RoomOrPerson = Text.max(100).transform((room, context) => {
  if (!room.includes('@')) return Room.parse(room);
  const address = Email.safeParse(room);
  if (!address.success) context.addIssue('must name a person by email address, such as ann@example.com');
  return PERSON_ROOM_PREFIX + address.data;
});

const OnPlatform = z
  .strictObject({ slack: RoomOrPerson.optional(), gchat: RoomOrPerson.optional(), email: Email.optional() })
  .transform((named, context): Target => {
    const [first, ...more] = Object.entries(named);
    if (first?.[1] && more.length === 0) return { platform: first[0], room: first[1] };
    context.addIssue(`must name one place. Write each as an item of its own: ${FORMS}`);
    return z.NEVER;
  });

const OneTarget = z.union([anyCase(z.enum(['owner', 'room'])), OnPlatform], { error: `must be one of ${FORMS}` });

/** Destinations as they are written: one, or a list. */
export const Targets = z.preprocess(
  (value) => (value === undefined || Array.isArray(value) ? value : [value]),
  z.array(OneTarget).min(1, 'needs a destination').max(MAX_TARGETS),
);

/** A destination as it is written. */
export function writtenTarget(target: Target): string | Record<string, string> {
  return typeof target === 'string' ? target : { [target.platform]: target.room.replace(PERSON_ROOM_PREFIX, '') };
}
