import { type Definition, messageOf, type Place, type Reading, type RunRow, roomsOfAgent } from '@onedoor/contracts';
import { findRow } from '@onedoor/db';
import type { RoomQuery } from '../protocol.ts';
import { Names } from './names.ts';
import type { RunnerOptions } from './options.ts';

const EARLIER = { messages: 50, characters: 32_000, timeoutMs: 5000 };
const RECENT = { messages: 300, characters: 80_000, timeoutMs: 90_000 };
const MAX_MESSAGE_CHARACTERS = 4000;

/** What was said in a thread before the agent was brought in. A turn can do without it. */
export async function readEarlier({ platforms, logger }: RunnerOptions, names: Names, run: RunRow): Promise<string> {
  const { to = run.asked?.from, runId } = run;
  try {
    const query = to && { room: to.room, thread: to.thread, before: to.after, limit: EARLIER.messages };
    const reading =
      query && (await platforms(to.platform, to.workspace)?.read?.(query, AbortSignal.timeout(EARLIER.timeoutMs)));
    return reading ? await transcriptOf(reading, names, to, EARLIER.characters) : '';
  } catch (error) {
    logger.warn({ runId }, `The earlier messages of a thread could not be read. ${messageOf(error)}`);
    return '(They could not be read.)';
  }
}

/** The list is checked here, since a worker runs agents' code. */
export async function readRoom(
  { db, platforms, describe }: RunnerOptions,
  run: RunRow,
  { room: wanted, hours, thread }: RoomQuery,
): Promise<string> {
  const definition: Definition | undefined = await findRow(db, 'definitions', run.definition);
  const rooms = definition ? roomsOfAgent(definition) : [];
  const plain = (name: string): string => name.trim().replace(/^#/, '').toLowerCase();
  const room = rooms.find((listed) => plain(listed) === plain(wanted));
  if (!room) throw new Error(`You may read only ${rooms.join(', ')}.`);

  const stated = definition?.listen?.find((filter) => filter.room === room)?.platform;
  const name = stated ?? run.to?.platform ?? describe().platforms[0] ?? '';
  const place = { platform: name, workspace: name === run.to?.platform ? run.to.workspace : undefined, room };
  const query = { room, thread, sinceMs: thread ? undefined : Date.now() - hours * 3600_000, limit: RECENT.messages };
  const reading = await platforms(name, place.workspace)?.read?.(query, AbortSignal.timeout(RECENT.timeoutMs));
  if (!reading) throw new Error(`No chat platform that can read ${room} is connected.`);
  return (
    (await transcriptOf(reading, new Names(platforms), place, RECENT.characters, !thread)) ||
    'Nothing was said in that time.'
  );
}

async function transcriptOf(
  { messages, complete }: Reading,
  names: Names,
  place: Place,
  maxCharacters: number,
  withThreads = false,
): Promise<string> {
  const lines = await Promise.all(
    messages.map(async ({ messageId, sentAtMs, author, content, replies }) => {
      const [name, text] = await Promise.all([names.resolve(place, author), names.resolve(place, content)]);
      const notes = [
        text.length > MAX_MESSAGE_CHARACTERS ? ' [cut]' : '',
        ...(content.files ?? []).map((file) => ` [file: ${file.name}]`),
        withThreads && replies > 0 ? ` [${replies} replies in thread ${messageId}]` : '',
      ];
      const said = `${name.replace(/^@/, '')}: ${text.slice(0, MAX_MESSAGE_CHARACTERS).toWellFormed()}${notes.join('')}`;
      // Indented, so that no line of a message can pass for another message.
      return `[${new Date(sentAtMs).toISOString().slice(0, 16)}Z] ${said.replaceAll('\n', '\n  ')}`;
    }),
  );
  let characters = 0;
  const tooOld = lines.findLastIndex((line) => {
    characters += line.length;
    return characters > maxCharacters;
  });
  const gap = complete && tooOld < 0 ? [] : ['(Some messages are left out.)'];
  return [...gap, ...lines.slice(tooOld + 1)].join('\n');
}
