import type { MessageQuery, Presence, Reading, ReadMessage } from '@onedoor/contracts';
import { commandsOf } from './commands.ts';
import type { Directory } from './directory.ts';
import { hasStatus, needsApproval, patiently, unless } from './faults.ts';
import type { Google } from './google.ts';
import { idOfMessage, tailOf } from './ids.ts';
import { contentOf } from './message-content.ts';
import { findSpace, listSpaces } from './spaces.ts';
import { Message, timeMsOf } from './wire.ts';

const PAGE_MESSAGES = 1000;
const MAX_PAGES = { read: 2, missed: 10 };

/** The latest messages, oldest first. */
async function listMessages(
  google: Google,
  { room: parent, thread, sinceMs }: Omit<MessageQuery, 'limit'>,
  maxPages: number,
  signal: AbortSignal,
): Promise<{ messages: Message[]; complete: boolean }> {
  const { spaces } = await google.chat('chat.app.messages.readonly');
  const conditions = [
    sinceMs && `create_time > "${new Date(sinceMs).toISOString()}"`,
    thread && `thread.name = ${parent}/threads/${thread.replace(/[^\w-]/g, '')}`,
  ];
  const query = { parent, pageSize: PAGE_MESSAGES, orderBy: 'createTime desc' };
  const filter = conditions.filter(Boolean).join(' AND ') || undefined;
  const messages: Message[] = [];
  let pageToken: string | undefined;
  for (let pages = 0; pages === 0 || (pageToken && pages < maxPages); pages++) {
    const page = await patiently(() => spaces.messages.list({ ...query, filter, pageToken }), signal);
    messages.push(...(page.messages ?? []).flatMap((message) => Message.safeParse(message).data ?? []));
    pageToken = page.nextPageToken || undefined;
  }
  return { messages: messages.reverse(), complete: !pageToken };
}

export async function readRoom(
  google: Google,
  directory: Directory,
  query: MessageQuery,
  signal: AbortSignal,
): Promise<Reading> {
  const room = (await findSpace(google, query.room, signal))?.name;
  if (!room) throw new Error(`The app is not in ${query.room}. Add it there.`);
  const listed = await listMessages(google, { ...query, room }, MAX_PAGES.read, signal).catch((error) => {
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

export function createPresence(google: Google, directory: Directory): Presence {
  return {
    rooms: async (signal) =>
      (await listSpaces(google, signal)).map(({ name, displayName, spaceType, externalUserAllowed }) => ({
        room: name ?? '',
        name: displayName || (name ?? ''),
        kind: spaceType === 'DIRECT_MESSAGE' ? 'direct' : 'room',
        shared: externalUserAllowed === true,
      })),

    async missed({ room, kind }, _threads, sinceMs, signal) {
      if (kind !== 'room') return [];
      // A space that is gone or closed to us must not hold up the others.
      const listed = await listMessages(google, { room, sinceMs }, MAX_PAGES.missed, signal).catch(unless(403, 404));
      const commands = [];
      for (const message of listed?.messages ?? []) {
        for (const { to, command } of await commandsOf({ kind: 'overheard', message }, directory))
          if (to === 'coordinator' && command.body.type !== 'input.ignore') commands.push(command);
      }
      return commands;
    },
  };
}
