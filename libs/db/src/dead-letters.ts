import type { PartRow } from '@onedoor/contracts';
import type { Database } from './database.ts';
import type { Page } from './lists.ts';

/** The newest first. */
export async function findDeadLetters(db: Database, { cursor = '~', limit }: Page): Promise<PartRow[]> {
  const dead = db.selectFrom('parts').select('data').where('status', '=', 'dead');
  const rows = await dead.where('key', '<', cursor).orderBy('key', 'desc').limit(limit).execute();
  return rows.map(({ data }) => data);
}

export async function countDeadLetters(db: Database): Promise<number> {
  const dead = db.selectFrom('parts').where('status', '=', 'dead');
  return Number((await dead.select(({ fn }) => fn.countAll().as('count')).executeTakeFirstOrThrow()).count);
}
