import { messageOf } from './errors.ts';
import type { ToolProgress } from './previews.ts';
import type { Author, Destination } from './values.ts';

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
  /** For email. */
  subject?: string;
}

/** All of an unfinished answer that may be shown so far. Its text may be empty while tools run. */
export interface PreviewPost extends Post {
  /** Who asked. */
  reader: { id: string; outsider: boolean };
  tools: ToolProgress[];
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

export type PostFault = Exclude<PostResult, { kind: 'sent' }>;

const NEVER_CONNECTED = new Set<unknown>(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']);

/** A request that got no answer may have been acted on, unless it never had a connection. */
export function faultOfSilence(platformName: string, error: unknown): PostFault {
  const kind = NEVER_CONNECTED.has((error as { code?: unknown } | undefined)?.code) ? 'not-sent' : 'unknown';
  return { kind, cause: `${platformName} did not answer (${messageOf(error)}).` };
}

/** What the outbox needs from a platform. No method throws: every fault is a result. */
export interface Courier {
  /** Starts no request that could post after `startByMs`. */
  post(post: Post, startByMs: number): Promise<PostResult>;
  /** Looks for a post whose outcome is unknown: `sent` if it is there, `not-sent` only after a complete read. */
  find(post: Post, sinceMs: number): Promise<PostResult>;
  /** Makes a preview or a card say this instead. It is safe to repeat. `refused` means that it no longer can. */
  replace?(post: Post, messageId: string): Promise<PostResult>;
  /** Takes a preview down. It is safe to repeat, and `sent` means that it is gone. */
  remove?(post: Post, messageId: string): Promise<PostResult>;
  /** Needs `replace` and `remove`. Without it, an answer is posted once it is whole. */
  previews?: Previews;
  uploads?: Uploads;
}

export type Couriers = (name: string, workspace?: string) => Courier | undefined;

export interface Previews {
  /** Shows or clears a sign that the agent is at work, if it can. */
  setWorking?(to: Destination, author: Author | undefined, working: boolean): Promise<void>;
  /** As `post`. */
  open(preview: PreviewPost, startByMs: number): Promise<PostResult>;
  /** As `find`. No other preview is open in that thread. */
  find(preview: PreviewPost, sinceMs: number): Promise<PostResult>;
  /** Calls for one message never overlap, but an earlier leader may have opened it. */
  update(preview: PreviewPost, messageId: string): Promise<PostResult>;
  /** The least time between such updates in one workspace. */
  intervalMs(to: Destination, messageId: string): number;
}

/** The text of each post is the file's name. */
export interface Uploads {
  /** Hands over the bytes, which nobody sees yet. It is safe to repeat. */
  stage(name: string, data: Uint8Array): Promise<{ kind: 'staged'; fileId: string } | PostResult>;
  share(post: Post, fileId: string, startByMs: number): Promise<PostResult>;
  find(post: Post, fileId: string): Promise<PostResult>;
}

/** The most that one post may hold, by format, and how many files are uploaded after one answer. */
export type PostLimits = Record<PostFormat, { limit: number; measure?(text: string): number }> & { files?: number };

/** No request that posts runs longer, so a successor knows how long to wait before it looks for a post. */
export const PLATFORM_TIMEOUT_MS = 10_000;
