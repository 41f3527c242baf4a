import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import type { RE2JS } from 're2js';
import { z } from 'zod';
import type { ChatMessage } from './chat.ts';
import { messageOf } from './errors.ts';
import { Id } from './values.ts';

// RE2 takes time in proportion to text × program, whatever they hold. These two bound that product.
const MAX_PATTERN_PROGRAM = 300;
const MAX_PATTERN_TEXT = 10_000;
/** A program's size is known only once it is compiled, which is slow for a long pattern. */
const MAX_PATTERN_LENGTH = 2000;

/** Every part that is given must hold, and one entry of a list is enough. */
export const MessageFilter = z.object({
  platform: Id.optional(),
  /** An id, or `#name`. */
  room: Id.optional(),
  mention: z.boolean().optional(),
  keywords: z.array(z.string()).optional(),
  pattern: z.string().optional(),
  /** Email addresses, or the platform's ids. */
  senders: z.array(Id).optional(),
  /** Names or ids. With these and no `senders`, people do not pass. */
  bots: z.array(Id).optional(),
});
export type MessageFilter = z.infer<typeof MessageFilter>;

export interface FilterFacts {
  /** Every id that the room has had, and its `#name`. */
  rooms: string[];
  /** Undefined while the platform has not said who the sender is. */
  identity: { email?: string } | undefined;
}

export type Filtered = Pick<ChatMessage, 'place' | 'sender' | 'bot' | 'direct' | 'addressee' | 'content'>;

export function applyFilter(
  { platform, room, mention, keywords, pattern, senders, bots }: MessageFilter,
  { place, sender, bot, direct, addressee, content: { text } }: Filtered,
  { rooms, identity }: FilterFacts,
): 'passes' | 'fails' | 'needs-identity' {
  const fits =
    (!platform || platform === place.platform) &&
    (!room || rooms.includes(room)) &&
    (mention === undefined || mention === (direct || addressee === 'us')) &&
    (bot ? isAmong(bots, [sender, ...bot.names]) : !bots || !!senders) &&
    (!keywords || hasKeyword(text, keywords)) &&
    (!pattern || programs.memo(pattern).test(text.slice(0, MAX_PATTERN_TEXT)));
  if (!fits) return 'fails';
  if (bot || !senders || isAmong(senders, [sender, identity?.email])) return 'passes';
  return !identity && senders.some((one) => one.includes('@')) ? 'needs-identity' : 'fails';
}

function isAmong(listed: string[] = [], names: (string | undefined)[]): boolean {
  return listed.some((one) => names.some((name) => name?.toLowerCase() === one.toLowerCase()));
}

/** At the start of a word, so that "refund" finds "Refunds" and "art" does not find "start". */
function hasKeyword(text: string, keywords: string[]): boolean {
  const alternatives = keywords.map((keyword) => {
    const literal = keyword.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
    return /^[\p{sc=Latin}\d]/u.test(keyword) ? `(?<![\\p{sc=Latin}\\d])${literal}` : literal;
  });
  return new RegExp(alternatives.join('|'), 'iu').test(text);
}

function compile(pattern: string): RE2JS {
  const { RE2JS: engine } = createRequire(import.meta.url)('re2js') as { RE2JS: typeof RE2JS };
  return engine.compile(pattern, engine.CASE_INSENSITIVE);
}

const programs = new LRUCache<string, RE2JS>({ max: 5000, memoMethod: compile });

/** Why a pattern cannot be used, worded to follow its key. */
export function patternFault(pattern: string): string | undefined {
  try {
    if (pattern.length <= MAX_PATTERN_LENGTH && compile(pattern).programSize() <= MAX_PATTERN_PROGRAM) return undefined;
    return 'is too large to match quickly. Use smaller {counts}, or split it over several entries';
  } catch (error) {
    return `is not an RE2 pattern, which has no look-around or back-references (${messageOf(error)})`;
  }
}
