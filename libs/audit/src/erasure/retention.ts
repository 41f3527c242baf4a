import type { ServiceName } from '@onedoor/contracts';
import { readCommit } from '@onedoor/log';
import { sql } from 'kysely';
import { inTurn, order, type Stores } from './apply.ts';
import { keysOf } from './open-work.ts';
import { type Located, scan } from './scan.ts';
import { senderOf, Trail, type TrailEvent } from './trail.ts';

/** Erases all text from before that time, but for what is still in use. */
export function expire(stores: Stores, beforeMs: number): Promise<{ events: number; files: number }> {
  return inTurn(stores, async () => {
    // In this order: what a service takes up after the first is read, the second shows as open.
    const isUnread = await unreadByFollowers(stores);
    const inUse = new Trail(await openWork(stores, beforeMs));
    const isStanding = await standingText(stores);
    const found = await scan(stores.log, {
      picks(located) {
        const { event } = located;
        if (inUse.follow(event) || inUse.ids.has(senderOf(event) ?? '')) return false;
        return event.atMs < beforeMs && !isStanding(event) && !isUnread(located);
      },
      get size() {
        return inUse.ids.size;
      },
    });
    // A crash or a refused request can leave a file that no event names.
    for (const digest of await stores.log.files.list('file', beforeMs)) found.files.add(digest);
    return { events: found.events, files: await order(stores, { beforeMs }, found) };
  });
}

/** A reply that the outbox has not read yet is still to be sent, however long that has been down. */
async function unreadByFollowers({ log, db, rules }: Stores): Promise<(found: Located) => boolean> {
  const readThrough = new Map<string, number>();
  for (const { name, follows } of rules) {
    // As far as its tables go, since those are what the open work is read from.
    const row = await db.selectFrom('checkpoints').select('sequence').where('service', '=', name).executeTakeFirst();
    const last = row && (await readCommit(log, { seq: Number(row.sequence) }));
    for (const [writer, types] of Object.entries(follows)) {
      const sequence = last?.positions.followed[writer as ServiceName]?.sequence ?? 0;
      for (const key of types.map((type) => `${writer} ${type}`))
        readThrough.set(key, Math.min(sequence, readThrough.get(key) ?? Infinity));
    }
  }
  return ({ event, writer, sequence }) => sequence > (readThrough.get(`${writer} ${event.type}`) ?? Infinity);
}

/** In one statement, and so as of one instant. */
function openWork({ db, rules }: Stores, beforeMs: number): Promise<string[]> {
  const waiting = rules
    .flatMap(({ tables }) => tables)
    .filter((table) => table.effect ?? table.dueAtMs)
    .map(({ name }) => sql`select key from ${sql.table(name)} where open or due_at_ms is not null`);
  const lasting = [
    sql`select key from runs where status in ('queued', 'running', 'input-required')
      or ((data->>'queuedAtMs')::bigint < ${beforeMs} and (data->>'finishedAtMs')::bigint >= ${beforeMs})`,
    sql`select data->>'deliveryId' from parts where status in ('waiting', 'sending', 'checking')`,
    sql`select key from executions where data->>'status' = 'running'`,
    sql`select key from watches where status = 'active'`,
  ];
  return keysOf(db, sql.join([...waiting, ...lasting], sql` union all `));
}

/** Memories, playbooks, automations and names are kept while they stand. */
async function standingText({ db }: Stores): Promise<(event: TrailEvent) => boolean> {
  const standing = new Set(
    await keysOf(db, sql`select key || ' ' || saved_at_ms as key from notes union all select key from automations`),
  );
  return ({ note, automation, atMs, validUntilMs = 0 }) =>
    validUntilMs > Date.now() || standing.has(note ? `${note.noteId} ${atMs}` : (automation?.automationId ?? ''));
}
