import type { JoinedRoomRow } from '@onedoor/contracts';
import { sql } from 'kysely';
import type { Database } from './database.ts';

/** The rooms that we are in, by name. */
export async function listJoinedRooms(db: Database, platform: string): Promise<JoinedRoomRow[]> {
  const rows = await db
    .selectFrom('joined_rooms')
    .select('data')
    .where('platform', '=', platform)
    .where('name', 'is not', null)
    .orderBy('name')
    .execute();
  return rows.map(({ data }) => data);
}

/** The id and the `#name` of a joined room that is given by either. */
export async function namesOfJoinedRoom(db: Database, room: string | undefined): Promise<string[]> {
  if (room === undefined) return [];
  const found = await db
    .selectFrom('joined_rooms')
    .select('data')
    .where(sql<boolean>`'#' || name = ${room} or data->>'room' = ${room}`)
    .executeTakeFirst();
  return found ? [found.data.room, `#${found.data.name}`] : [room];
}
