import { z } from 'zod';

/** An event's schema. What people and agents wrote goes in `content`, which no rule of `evolve` may need. */
export function event<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

/** An event as the log holds it: with its time, the key of the command that caused it, and its trace, if any. */
export type Recorded<Event> = Event & { atMs: number; cause?: string; trace?: string };
