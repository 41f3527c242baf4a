import type { SettingsRow } from '@onedoor/contracts';
import { sql } from 'kysely';
import type { Database, ProjectionName, Tables } from './database.ts';
import { readTogether } from './read-together.ts';

const MAX_KEYS_PER_QUERY = 100;

type Finder = (key: string) => Promise<unknown>;

const finders = new WeakMap<Database, Partial<Record<ProjectionName, Finder>>>();

function newFinder(db: Database, table: ProjectionName): Finder {
  return readTogether(async (keys: readonly string[]) => {
    // Postgres refuses NUL, which would fail everybody's read. No row has it in its key.
    const valid = keys.filter((key) => !key.includes('\0'));
    const { rows } = await sql<{ key: string; data: unknown }>`
      select key, data from ${sql.table(table)} where key = any(${valid})`.execute(db);
    const found = new Map(rows.map(({ key, data }) => [key, data]));
    return keys.map((key) => found.get(key));
  }, MAX_KEYS_PER_QUERY);
}

/** Callers who ask together share one query. */
export function findRow<Name extends ProjectionName>(
  db: Database,
  table: Name,
  key: string,
): Promise<Tables[Name]['data'] | undefined> {
  const ofDatabase = finders.get(db) ?? {};
  finders.set(db, ofDatabase);
  ofDatabase[table] ??= newFinder(db, table);
  return ofDatabase[table](key) as Promise<Tables[Name]['data'] | undefined>;
}

export function findSettings(db: Database): Promise<SettingsRow | undefined> {
  return findRow(db, 'settings', 'settings');
}
