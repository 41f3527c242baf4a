import { z } from 'zod';
import { SPACE_NAME } from './ids.ts';

// What we read of Google's objects. It omits false and zero, and adds keys without notice.

export const User = z.object({
  name: z.string().regex(/^users\/[\w-]{1,100}$/),
  displayName: z.string().max(400).optional(),
  email: z.string().max(254).optional(),
  type: z.string().optional(),
});
export type User = z.infer<typeof User>;

export const Space = z.object({
  name: z.string().regex(SPACE_NAME),
  type: z.string().optional(),
  spaceType: z.string().optional(),
  singleUserBotDm: z.boolean().optional(),
  externalUserAllowed: z.boolean().optional(),
});
export type Space = z.infer<typeof Space>;

const Annotation = z.object({
  startIndex: z.number().default(0),
  // A mention of everyone, or of a group, has no user.
  userMention: z.object({ user: User.optional().catch(undefined) }).optional(),
  slashCommand: z.object({ commandName: z.string().optional() }).optional(),
});

const Attachment = z.object({
  contentName: z.string().default('file'),
  contentType: z.string().default('application/octet-stream'),
  attachmentDataRef: z.object({ resourceName: z.string().optional() }).optional(),
});

/** It must end in an id that is short enough to be part of a session's key. */
const THREAD_NAME = /^.{1,150}\/[^/]{1,100}$/;
export const Thread = z.object({ name: z.string().regex(THREAD_NAME).optional().catch(undefined) });

export const Message = z.object({
  name: z.string().regex(/^spaces\/[\w-]{1,100}\/messages\/[\w.-]{1,200}$/),
  sender: User.optional(),
  createTime: z.string().optional(),
  text: z.string().default(''),
  argumentText: z.string().optional(),
  annotations: z.array(Annotation).default([]),
  attachment: z.array(Attachment).default([]),
  thread: Thread.optional(),
  threadReply: z.boolean().optional(),
  slashCommand: z.object({}).optional(),
  matchedUrl: z.object({}).optional(),
  clientAssignedMessageId: z.string().optional(),
  quotedMessageMetadata: z
    .object({ quotedMessageSnapshot: z.object({ text: z.string().optional() }).optional() })
    .optional(),
});
export type Message = z.infer<typeof Message>;

export function isDirect({ singleUserBotDm, spaceType, type }: Space): boolean {
  return singleUserBotDm ?? (spaceType ? spaceType === 'DIRECT_MESSAGE' : type === 'DM');
}

export function timeMsOf(time: string | undefined, otherwiseMs: number): number {
  const timeMs = Date.parse(time ?? '');
  return timeMs >= 0 ? timeMs : otherwiseMs;
}
