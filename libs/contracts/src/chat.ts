import { z } from 'zod';
import { event } from './event.ts';
import { Count, Id, Place, Said, TimeMs } from './values.ts';

// What people do in a chat. Every platform's ingress sends these same commands.

const by = {
  place: Place,
  /** The platform's id for the person, or for the bot. */
  sender: Id,
  outsider: z.boolean(),
};

export const ChatMessage = z.object({
  ...by,
  messageId: Id,
  sentAtMs: TimeMs,
  /** Another app posted it. Our own posts never get this far. */
  bot: z.object({ names: z.array(Id).max(5) }).optional(),
  direct: z.boolean(),
  addressee: z.enum(['us', 'someone-else', 'unstated']),
  content: Said,
});
export type ChatMessage = z.infer<typeof ChatMessage>;

/** The commands that may have to wait until it is known who sent them. */
export const ChatInput = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message.receive'), ...ChatMessage.shape }),
  z.object({ type: z.literal('chat.click'), ...by, approvalId: Id, granted: z.boolean() }),
  /** The platform's own Stop button. */
  z.object({ type: z.literal('chat.stop'), ...by, direct: z.boolean() }),
]);
export type ChatInput = z.infer<typeof ChatInput>;

export const CHAT_COMMANDS = [
  ...ChatInput.options,
  /** A slash command. Its result is `{ text }`, for the ingress to show to the sender alone. */
  z.object({ type: z.literal('chat.enquire'), ...by, topic: z.string().max(200) }),
  z.object({ type: z.literal('run.brief'), runId: Id, attempt: Count, earlier: z.string() }),
] as const;

export const CHAT_EVENTS = [
  event('input.held', { place: Place, sender: Id, content: z.object({ input: ChatInput }).optional() }),
  event('input.released', { person: Id }),
  event('thread.muted', { thread: z.string(), person: Id }),
  event('chain.changed', { thread: z.string(), depth: Count }),
  event('route.named', { platform: Id, room: Id, name: z.string() }),
  event('run.briefed', { runId: Id, content: z.object({ earlier: z.string() }).optional() }),
] as const;

export interface MessageQuery {
  /** An id, or `#name`. */
  room: string;
  thread?: string;
  /** The id of the message at which to stop. */
  before?: string;
  sinceMs?: number;
  limit: number;
}

export interface ReadMessage {
  messageId: string;
  sentAtMs: number;
  /** A name, or an `@ID` token. */
  author: Said;
  content: Said;
  replies: number;
}

export interface Reading {
  /** The latest that match, oldest first. */
  messages: ReadMessage[];
  /** False if some were left out. */
  complete: boolean;
}
