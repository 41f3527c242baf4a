import { type AgentRow, type ChatMessage, keyOn, type Place, triggersOf } from '@onedoor/contracts';
import { agents, findAgent, settingsOf } from '../agents/tables.ts';
import type { Decision } from '../decision.ts';
import { idOfSender, keyOfThread, routes, threads } from './tables.ts';
import { agentOfRoom, whoListens } from './triggers.ts';

const OPENING_HANDLE = /^@?([a-z0-9][a-z0-9_-]{0,63})(?:[:,]\s*|\s+|$)/i;

export interface Route {
  /** Undefined when the default is called for and there is none. */
  agentId: string | undefined;
  /** The message is in that agent's own room. */
  bound?: boolean;
  /** It only passed the agent's filter, so the agent is not in the thread unless it speaks. */
  listening?: boolean;
  /** Where the reply goes. */
  place: Place;
  /** The key of the thread, or of the direct conversation. */
  thread: string;
  /** Whether the message was meant for the agent, rather than overheard. */
  addressed: boolean;
  /** The text without the handle that opens it. */
  words: string;
}

export type Routing = Route[] | { ignored: string } | 'needs-identity';

export function placeOfReply({ direct, place, messageId }: ChatMessage): Place {
  return direct ? place : { ...place, thread: place.thread ?? messageId };
}

/** The "who answers" table. The first rule that matches wins. */
export function whoAnswers(message: ChatMessage, rows: Decision): Routing {
  const { addressee, direct, content } = message;
  const place = placeOfReply(message);
  const called = !message.bot && (direct || addressee === 'us');
  const room = rows.get(routes, keyOn(place.platform, place.room));
  const key = keyOfThread(rows, place);
  const here = { place, thread: key, addressed: true, words: content.text };
  const listeningOr = (ignored: string): Routing => {
    const found = whoListens(message, rows);
    if (found === 'needs-identity') return found;
    return found.length > 0
      ? found.map((agentId) => ({ ...here, agentId, listening: true, addressed: false }))
      : { ignored };
  };

  const thread = message.place.thread === undefined ? undefined : rows.get(threads, key);
  if (thread?.muted && !called) return { ignored: 'Its thread is muted.' };
  if (message.bot) return listeningOr("It is a bot's post.");

  const opening = called ? OPENING_HANDLE.exec(content.text) : null;
  const named = opening?.[1] ? rows.get(agents, opening[1].toLowerCase()) : undefined;
  const handle = opening &&
    named &&
    isInService(named) && { agentId: named.agentId, words: content.text.slice(opening[0].length) };

  const follows =
    thread && (thread.bound ? thread.agentId === room?.agentId : isInService(rows.need(agents, thread.agentId)));
  const forAnother = handle ? handle.agentId !== thread?.agentId : addressee === 'someone-else' && !called;
  if (follows && !forAnother) {
    const alone = !thread.crowded && [undefined, idOfSender(place.platform, message.sender)].includes(thread.starter);
    return [{ ...here, ...handle, agentId: thread.agentId, bound: thread.bound, addressed: called || alone }];
  }

  if (room?.agentId) return [{ ...here, agentId: room.agentId, bound: true, addressed: addressee !== 'someone-else' }];
  if (!called) {
    return listeningOr(
      follows
        ? 'It is addressed to someone else.'
        : 'It mentions no agent, no agent is in its thread, and it passes no filter.',
    );
  }
  const agentId = handle ? handle.agentId : (agentOfRoom(rows, place) ?? settingsOf(rows)?.defaultAgent);
  const current = findAgent(rows, agentId);
  if (current && !triggersOf(current).mention) return listeningOr(`${agentId} does not answer mentions.`);
  return [{ ...here, agentId, ...handle }];
}

function isInService({ removed, retired }: AgentRow): boolean {
  return !removed && !retired;
}
