import { patiently, unless } from './faults.ts';
import type { Chat, Google } from './google.ts';
import { SPACE_NAME } from './ids.ts';

const PAGE_SPACES = 1000;
const MAX_NAME_LENGTH = 128;

export type Space = Chat.Schema$Space;

/** A space's name can be any text, but no other space of the organisation may have it. */
export function validSpaceName(wanted: string, variant: number): string {
  const suffix = variant > 1 ? `-${variant}` : '';
  const plain = wanted.replace(/[\p{Cc}\s]+/gu, ' ').trim();
  return (
    (plain
      .slice(0, MAX_NAME_LENGTH - suffix.length)
      .toWellFormed()
      .trim() || 'agent') + suffix
  );
}

/** Those that the app is in. */
export async function listSpaces(google: Google, signal: AbortSignal): Promise<Space[]> {
  const chat = await google.chat();
  const spaces: Space[] = [];
  let pageToken: string | undefined;
  do {
    const page = await patiently(() => chat.spaces.list({ pageSize: PAGE_SPACES, pageToken }), signal);
    spaces.push(...(page.spaces ?? []));
    pageToken = page.nextPageToken || undefined;
  } while (pageToken);
  return spaces;
}

/** By id or `#name`, among those that the app is in. Throws if two have that name, since either could be the wrong one. */
export async function findSpace(google: Google, room: string, signal: AbortSignal): Promise<Space | undefined> {
  const chat = await google.chat();
  if (SPACE_NAME.test(room)) return patiently(() => chat.spaces.get({ name: room }), signal).catch(unless(403, 404));
  const wanted = room.replace(/^#/, '').toLowerCase();
  const named = (await listSpaces(google, signal)).filter(({ displayName }) => displayName?.toLowerCase() === wanted);
  if (named.length > 1) throw new AmbiguousError(`Several spaces are called ${room}. Name one by its id, spaces/ID.`);
  return named[0];
}

export class AmbiguousError extends Error {
  override readonly name = 'AmbiguousError';
}
