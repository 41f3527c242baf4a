import { type AgentRow, type ChatMessage, keyOfPlace, type Place } from '@onedoor/contracts';
import type { RowReader } from '@onedoor/log';
import { agents, settingsOf } from '../agents/tables.ts';
import { idOfSender, keyOfRoute, routes, threads } from './tables.ts';

const OPENING_HANDLE = /^@?([a-z0-9][a-z0-9_-]{0,63})(?:[:,]\s*|\s+|$)/i;

export interface Route {
  /** Undefined when the default is called for and there is none. */
  agentId: string | undefined;
  /** The message is in that agent's own room. */
  bound?: boolean;
  /** Where the reply goes. */
  place: Place;
  /** The key of the thread, or of the direct conversation. */
  thread: string;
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
  const room = rows.get(routes, keyOfRoute(place.platform, place.room));
  const key = keyOfPlace({ ...place, room: room?.firstId ?? place.room });
  const here = { place, thread: key, addressed: true, words: content.text };

  const opening = called ? OPENING_HANDLE.exec(content.text) : null;
  const named = opening?.[1] ? rows.get(agents, opening[1].toLowerCase()) : undefined;
  const handle = opening &&
    named &&
    isInService(named) && { agentId: named.agentId, words: content.text.slice(opening[0].length) };

  const thread = message.place.thread === undefined ? undefined : rows.get(threads, key);
  const follows =
    thread && (thread.bound ? thread.agentId === room?.agentId : isInService(rows.need(agents, thread.agentId)));
  const forAnother = handle ? handle.agentId !== thread?.agentId : addressee === 'someone-else' && !called;
  if (follows && !forAnother) {
    const alone = !thread.crowded && thread.starter === idOfSender(place.platform, message.sender);
    return { ...here, ...handle, agentId: thread.agentId, bound: thread.bound, addressed: called || alone };
  }

  if (room?.agentId) return { ...here, agentId: room.agentId, bound: true, addressed: addressee !== 'someone-else' };
  if (called) return { ...here, agentId: settingsOf(rows)?.defaultAgent, ...handle };
  return {
    ignored: follows ? 'It is addressed to someone else.' : 'It mentions no agent, and no agent is in its thread.',
  };
}

function isInService({ removed, retired }: AgentRow): boolean {
  return !removed && !retired;
}
