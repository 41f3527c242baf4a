import { type ChatMessage, keyOfPlace, type Place } from '@onedoor/contracts';
import type { RowReader } from '@onedoor/log';
import { agents, settingsOf } from '../agents/tables.ts';
import { idOfSender, threads } from './tables.ts';

const OPENING_HANDLE = /^@?([a-z0-9][a-z0-9_-]{0,63})(?:[:,]\s*|\s+|$)/i;

export interface Route {
  /** Undefined when the default is called for and there is none. */
  agentId: string | undefined;
  /** Where the session lives, and the reply goes. */
  place: Place;
  /** Whether the message was meant for the agent, rather than overheard. */
  addressed: boolean;
  /** The text without the handle that opens it. */
  words: string;
}

/** The "who answers" table. The first rule that matches wins. */
export function whoAnswers(message: ChatMessage, rows: RowReader): Route | { ignored: string } {
  const { addressee, direct, content } = message;
  const place = direct ? message.place : { ...message.place, thread: message.place.thread ?? message.messageId };
  const called = direct || addressee === 'us';

  const opening = called ? OPENING_HANDLE.exec(content.text) : null;
  const named = opening?.[1] && rows.get(agents, opening[1].toLowerCase());
  if (named && !named.removed) {
    return { agentId: named.agentId, place, addressed: true, words: content.text.slice(opening[0].length) };
  }

  const thread = message.place.thread === undefined ? undefined : rows.get(threads, keyOfPlace(place));
  if (thread && !rows.need(agents, thread.agentId).removed) {
    if (!called && addressee === 'someone-else') return { ignored: 'It is addressed to someone else.' };
    const alone = !thread.crowded && thread.starter === idOfSender(place.platform, message.sender);
    return { agentId: thread.agentId, place, addressed: called || alone, words: content.text };
  }

  if (called) return { agentId: settingsOf(rows)?.defaultAgent, place, addressed: true, words: content.text };
  return { ignored: 'It mentions no agent, and no agent is in its thread.' };
}
