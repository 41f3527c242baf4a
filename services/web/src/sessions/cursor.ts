import { crc32 } from 'node:zlib';

/** All that a stream has told its reader. It travels as the event id, so any replica can carry on from it. */
export interface Cursor {
  /** Every turn up to this one has finished, and was sent as such. */
  settled: number;
  /** A checksum of what was last sent of each later turn. */
  turns: Map<number, number>;
  /** The length and checksum of what was sent of the answer in the making. */
  draft: [length: number, checksum: number];
}

export const CURSOR_PATTERN = /^\d{1,9}_\d{1,9}_\d{1,10}(_\d{1,9}-\d{1,10}){0,250}$/;

export function formatCursor({ settled, draft, turns }: Cursor): string {
  return [settled, ...draft, ...[...turns].map((turn) => turn.join('-'))].join('_');
}

export function parseCursor(id: string): Cursor {
  const [settled, length, checksum, ...rest] = id.split('_');
  const turns = new Map(rest.map((turn) => turn.split('-').map(Number) as [number, number]));
  return { settled: Number(settled), draft: [Number(length), Number(checksum)], turns };
}

/** Notes a turn as sent, and says whether it is news. */
export function takeTurn(cursor: Cursor, turn: number, json: string, settles: boolean): boolean {
  const checksum = crc32(json);
  const isNews = cursor.turns.get(turn) !== checksum;
  if (settles) {
    cursor.settled = turn;
    cursor.turns.delete(turn);
  } else cursor.turns.set(turn, checksum);
  return isNews;
}

/** Notes a run's draft as sent, and gives what is new of it. A draft that began again is sent again from 0. */
export function takeDraft(cursor: Cursor, runId: string, draft: string): { offset: number; text: string } | undefined {
  const [length, checksum] = cursor.draft;
  const checksumOf = (text: string): number => crc32(text, crc32(runId));
  const offset = checksumOf(draft.slice(0, length)) === checksum ? length : 0;
  if (draft === '' || offset === draft.length) return undefined;
  cursor.draft = [draft.length, checksumOf(draft)];
  return { offset, text: draft.slice(offset) };
}
