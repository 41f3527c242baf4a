import type { MessageQuery, Reading } from './chat.ts';
import type { Presence } from './presence.ts';
import type { Rooms } from './rooms.ts';
import type { Author, Destination, PlatformFile } from './values.ts';

export type PostFormat = 'markdown' | 'plain';

/** Approve and Deny buttons; or, once the approval has ended, its outcome in their place. */
export interface Card {
  approvalId: string;
  outcome?: string;
}

export interface Post {
  /** Travels with the post, so that it can be found again. */
  id: string;
  to: Destination;
  author?: Author;
  format: PostFormat;
  text: string;
  card?: Card;
}

export type PostResult =
  /** `room` is where it landed, for a post that was addressed to a person. */
  | { kind: 'sent'; messageId: string; room?: string }
  /** It certainly was not posted, and may be later. */
  | { kind: 'not-sent'; cause: string }
  | { kind: 'rate-limited'; retryAfterMs: number }
  /** It may have been posted. */
  | { kind: 'unknown'; cause: string }
  | { kind: 'too-long' | 'bad-content' | 'refused'; cause: string };

export interface Person {
  name: string;
  /** Only an address that the platform has verified. */
  email?: string;
}

/** All that Onedoor needs from a chat platform. */
export interface Platform {
  /** Starts no request that could post after `startByMs`. Never throws: every fault is a result. */
  post(post: Post, startByMs: number): Promise<PostResult>;
  /** Looks for a post whose outcome is unknown: `sent` if it is there, `not-sent` only after a complete read. */
  find(post: Post, sinceMs: number): Promise<PostResult>;
  /** Makes one of our messages say this instead. It is safe to repeat. `refused` means that it no longer can. */
  replace(post: Post, messageId: string): Promise<PostResult>;
  /** Undefined when the platform has no such person. Throws when it cannot say. */
  person(id: string): Promise<Person | undefined>;
  roomName(id: string): Promise<string | undefined>;
  download(file: PlatformFile): Promise<Uint8Array>;
  /** Absent where an app may not read what was said. Throws, with the fix, when it cannot. */
  read?(query: MessageQuery, signal: AbortSignal): Promise<Reading>;
  rooms: Rooms;
  presence?: Presence;
}

/** Pass the `workspace` of the place that the work is for. */
export type Platforms = (name: string, workspace?: string) => Platform | undefined;

/** The most that one post may hold, by format. */
export type PostLimits = Record<PostFormat, { limit: number; measure?(text: string): number }>;

/** No request to a platform runs longer, so a successor knows how long to wait before it looks for a post. */
export const PLATFORM_TIMEOUT_MS = 10_000;
