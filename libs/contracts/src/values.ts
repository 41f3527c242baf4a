import { z } from 'zod';
import { MAX_FILES_PER_RUN } from './limits.ts';

/** Anything that may reach an indexed column. Postgres refuses an indexed value over 2,704 bytes. */
export const Id = z.string().min(1).max(400);
export const Count = z.int().nonnegative();
export const TimeMs = z.int().nonnegative();
export const Email = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(/^[^\s@]+@[^\s@]+$/, 'must be an email address, such as ann@example.com');
export const Handle = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,63}$/, 'must be 1 to 64 lower-case letters, digits, "-" or "_", such as "north-fork"');
export const Mode = z.enum(['auto', 'plan']);
export type Mode = z.infer<typeof Mode>;

export const Place = z.object({
  platform: Id,
  /** The installation through which the room is reached. Without it, the platform's main one. It is in no key. */
  workspace: Id.optional(),
  room: Id,
  thread: Id.optional(),
});
export type Place = z.infer<typeof Place>;

/** A room that stands for a direct message to the person with this email address. */
export const PERSON_ROOM_PREFIX = 'mailto:';

export const Destination = Place.extend({
  /** The platform user who alone may see it. */
  onlyFor: Id.optional(),
  /** The message that it answers. A search for a post in doubt need not look further back. */
  after: Id.optional(),
});
export type Destination = z.infer<typeof Destination>;

export const Author = z.object({ name: z.string(), icon: z.string().optional() });
export type Author = z.infer<typeof Author>;

export const StoredFile = z.object({ name: z.string(), mediaType: z.string(), digest: Id, bytes: Count });
export type StoredFile = z.infer<typeof StoredFile>;

/** A file that is still on the platform. A runner fetches it when the turn needs it. */
export const PlatformFile = z.object({ name: z.string(), mediaType: z.string(), id: Id, url: z.string().optional() });
export type PlatformFile = z.infer<typeof PlatformFile>;

export const Artifact = z.object({ name: z.string(), kind: z.enum(['image', 'document', 'file']), url: z.string() });
export type Artifact = z.infer<typeof Artifact>;

export const Said = z.object({
  text: z.string(),
  author: z.string().optional(),
  /** `@ID` and `#ID` tokens in the text that a runner turns into names. */
  references: z.array(Id).optional(),
  /** It brings the agent into a thread that had begun, so a runner fetches what was said before. */
  joinsLate: z.boolean().optional(),
  /** Where it was said, for a run that answers nowhere. */
  from: Destination.optional(),
  files: z
    .array(z.union([StoredFile, PlatformFile]))
    .max(MAX_FILES_PER_RUN)
    .optional(),
});
export type Said = z.infer<typeof Said>;

export const Usage = z.object({ inputTokens: Count, outputTokens: Count, cost: z.number().nonnegative() });
export type Usage = z.infer<typeof Usage>;

export const Caller = z.discriminatedUnion('kind', [
  // A `member` signed in to the console, and so counts as a person of the workspace.
  z.object({ kind: z.literal('person'), email: Email, member: z.boolean().optional() }),
  z.object({ kind: z.literal('app'), name: Handle, types: z.array(Handle), onBehalfOf: Email.optional() }),
  // Whoever can run the CLI on the data.
  z.object({ kind: z.literal('operator') }),
]);
export type Caller = z.infer<typeof Caller>;

/** How a caller is named in runs and events. */
export function nameOfCaller(caller: Caller): string {
  if (caller.kind === 'person') return caller.email;
  return caller.kind === 'app' ? `app:${caller.name}` : 'operator';
}

/** A key for something, such as a room, whose id is unique only on its platform. */
export function keyOn(platform: string, id: string): string {
  return `${platform}:${id}`;
}

export function keyOfPlace({ platform, room, thread }: Place): string {
  return `${platform}:${room}:${thread ?? ''}`;
}
