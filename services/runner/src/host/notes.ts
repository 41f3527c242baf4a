import type { RunRow } from '@onedoor/contracts';
import type { Database } from '@onedoor/db';
import { sql } from 'kysely';
import type { Note, NoteQuery } from '../protocol.ts';

/** The agent's shared notes and, in a private session, that person's own. The best match or the newest comes first. */
export async function findNotes(db: Database, run: RunRow, query: NoteQuery): Promise<Note[]> {
  let select = db
    .selectFrom('notes')
    .select('data')
    .where('agent_id', '=', run.agentId)
    .where('kind', '=', query.kind)
    .where(sql<boolean>`(private_to is null or private_to = ${run.private ? run.person : null})`);
  if (query.name) select = select.where(sql<boolean>`data->>'name' = ${query.name.replaceAll('\0', '')}`);
  // A person's own playbook stands before a shared one of that name, which anybody could have written.
  if (query.kind === 'playbook') select = select.orderBy(sql`private_to is null`);
  const words = query.words?.replaceAll('\0', '').trim();
  if (words) {
    const document = sql`to_tsvector('english', data->>'text')`;
    const anyWord = sql`replace(plainto_tsquery('english', ${words})::text, ' & ', ' | ')::tsquery`;
    // The substring covers languages that are written without spaces.
    select = select
      .where(sql<boolean>`(${document} @@ ${anyWord} or strpos(data->>'text', ${words}) > 0)`)
      .orderBy(sql`ts_rank(${document}, ${anyWord})`, 'desc');
  }
  const rows = await select.orderBy('saved_at_ms', 'desc').limit(query.limit).execute();
  const notes = new Map<string, Note>();
  for (const { name = '', text = '' } of rows.map(({ data }) => data))
    if (!notes.has(name)) notes.set(name, { name, text });
  return [...notes.values()];
}
