import type { MessageQuery, Reading, ReadMessage } from '@onedoor/contracts';
import type { Directory } from './directory.ts';
import { hasStatus, needsApproval } from './faults.ts';
import type { Google } from './google.ts';
import { listMessages } from './history.ts';
import { idOfMessage, tailOf } from './ids.ts';
import { contentOf } from './message-content.ts';
import { findSpace } from './spaces.ts';
import { timeMsOf } from './wire.ts';

const MAX_PAGES = 2;

export async function readRoom(
  google: Google,
  directory: Directory,
  query: MessageQuery,
  signal: AbortSignal,
): Promise<Reading> {
  const room = (await findSpace(google, query.room, signal))?.name;
  if (!room) throw new Error(`The app is not in ${query.room}. Add it there.`);
  const listed = await listMessages(google, { ...query, room }, MAX_PAGES, signal).catch((error) => {
    if (!hasStatus(error, 403)) throw error;
    throw new Error(`${needsApproval('chat.app.messages.readonly')} Direct messages can never be read.`);
  });
  const end = listed.messages.findIndex(({ name }) => idOfMessage(name) === query.before);
  const earlier = listed.messages.slice(0, end < 0 ? undefined : end);
  // As in Slack, a room is its threads' first messages, each with its count of replies.
  const replies = new Map<string, number>();
  for (const { thread, threadReply } of earlier) {
    const id = tailOf(thread?.name ?? '');
    if (threadReply) replies.set(id, (replies.get(id) ?? 0) + 1);
  }
  const wanted = earlier.filter(({ threadReply }) => query.thread || !threadReply);
  const messages: ReadMessage[] = [];
  for (const message of wanted.slice(-query.limit)) {
    const { name, sender, createTime } = message;
    const person = sender && sender.type !== 'BOT' && !sender.displayName ? `@${tailOf(sender.name)}` : undefined;
    if (sender && person) await directory.note(sender, room);
    messages.push({
      messageId: idOfMessage(name),
      sentAtMs: timeMsOf(createTime, 0),
      author: person ? { text: person, references: [person] } : { text: sender?.displayName ?? 'An app' },
      content: contentOf(message, false),
      replies: replies.get(idOfMessage(name)) ?? 0,
    });
  }
  return { messages, complete: listed.complete && wanted.length <= query.limit };
}
