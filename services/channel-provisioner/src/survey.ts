import type { ListedRoom, Place, Presence, PresenceRow } from '@onedoor/contracts';
import { type Database, listJoinedRooms } from '@onedoor/db';
import type { Log } from '@onedoor/log';
import { sql } from 'kysely';

/** The latest runs tell which rooms are busy, and which threads we are in. */
const RECENT_RUNS = 5000;
const MAX_THREADS_PER_ROOM = 50;
const STORED_AT_ONCE = 500;

interface Stores {
  log: Log;
  db: Database;
}

/** Makes our list of a workspace's rooms equal to the platform's, which was read at `happenedAtMs`. */
export async function relistRooms(
  { log, db }: Stores,
  { platform, workspace }: PresenceRow,
  listed: ListedRoom[],
  happenedAtMs: number,
): Promise<void> {
  const ours = (await listJoinedRooms(db, platform)).filter((row) => !workspace || row.workspace === workspace);
  const gone = new Map(ours.map(({ room, name }) => [room, name]));
  const changes: { room: string; joined: boolean; name?: string }[] = [];
  for (const { room, name, kind } of listed) {
    if (kind === 'room' && gone.get(room) !== name) changes.push({ room, name, joined: true });
    gone.delete(room);
  }
  for (const room of gone.keys()) changes.push({ room, joined: false });
  await inBatches(changes, (change) =>
    log.commands.store('channel-provisioner', {
      body: { type: 'room.list', platform, workspace, happenedAtMs, ...change },
    }),
  );
}

/** Feeds what was said since then through the door, recently active rooms first. Keys drop what came in already. */
export async function catchUp(
  { log, db }: Stores,
  {
    platform,
    presence,
    rooms,
    sinceMs,
  }: { platform: string; presence: Presence; rooms: ListedRoom[]; sinceMs: number },
  done: Set<string>,
  signal: AbortSignal,
): Promise<void> {
  const active = await recentThreads(db, platform);
  const ranks = new Map([...active.keys()].map((room, rank) => [room, rank]));
  const rankOf = ({ room }: ListedRoom): number => ranks.get(room) ?? ranks.size;
  for (const room of rooms.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    if (done.has(room.room)) continue;
    const commands = await presence.missed(room, [...(active.get(room.room) ?? [])], sinceMs, signal);
    await inBatches(commands, (command) => log.commands.store('coordinator', command));
    done.add(room.room);
  }
}

/** By room, the latest first. */
async function recentThreads(db: Database, platform: string): Promise<Map<string, Set<string>>> {
  const runs = await db
    .selectFrom('runs')
    .select(sql<Place | null>`data->'to'`.as('to'))
    .orderBy('key', 'desc')
    .limit(RECENT_RUNS)
    .execute();
  const rooms = new Map<string, Set<string>>();
  for (const { to } of runs) {
    if (to?.platform !== platform) continue;
    const threads = rooms.get(to.room) ?? new Set();
    if (to.thread && threads.size < MAX_THREADS_PER_ROOM) threads.add(to.thread);
    rooms.set(to.room, threads);
  }
  return rooms;
}

async function inBatches<Item>(items: Item[], store: (item: Item) => Promise<void>): Promise<void> {
  for (let at = 0; at < items.length; at += STORED_AT_ONCE)
    await Promise.all(items.slice(at, at + STORED_AT_ONCE).map(store));
}
