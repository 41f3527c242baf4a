import type { JoinedRoomRow } from '@onedoor/contracts';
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
