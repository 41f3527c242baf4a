import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readLedger } from '@onedoor/log';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { withConnection } from './support/databases.ts';
import { ANN, BOB, startOnedoor } from './support/onedoor.ts';
import { streamsHolding, succeed, tablesHolding, tablesOf, textOfArchive } from './support/record.ts';
import { withLog } from './support/stored.ts';

const ARCHIVE = fileURLToPath(new URL('fixtures/0.1.0.log.jsonl.gz', import.meta.url));
const WAITING = "select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
const LOCKS = {
  rebuilding: "select pg_advisory_lock(hashtext('onedoor'), hashtext('rebuild'))",
  swapping: 'begin; lock table runs in access share mode',
};
const config = { agents: { echo: { owner: ANN, access: [BOB], module: './echo.mjs' } } };

/** Holds a lock that the command needs, and kills it once it waits there. */
function killBefore(stage, onedoor, args) {
  return withConnection(onedoor.stores.databaseUrl, async (query) => {
    await query(LOCKS[stage]);
    const running = onedoor.spawn(args);
    await waitFor(async () => (await onedoor.query(WAITING)).length > 0);
    expect(await running.stop('SIGKILL')).toBe('SIGKILL');
  });
}

async function killAt(progress, onedoor, args) {
  const running = onedoor.spawn(args, { onOutput: (text) => progress.test(text) && running.signal('SIGKILL') });
  expect(await running.exited, running.stderr).toBe('SIGKILL');
}

async function say(onedoor, person, word) {
  const { body } = await onedoor.api('POST', '/files?name=a.txt', Buffer.from(`A file on ${word}`), { as: person });
  return onedoor.run({ message: word, attachments: [body.id] }, { as: person });
}

const inTables = async (onedoor, word) => tablesHolding(await tablesOf(onedoor), word);
const isUnapplied = (onedoor) => withLog(onedoor.stores.natsUrl, async (log) => !!(await readLedger(log)).unapplied);

test('an erasure that is killed stays out of exports, and a start, a compaction or the next erasure finishes it', async () => {
  const onedoor = await startOnedoor({ config });
  const erase = ['erase', '--person', BOB];
  await say(onedoor, ANN, 'aubergine');

  await say(onedoor, BOB, 'blueberry');
  await killBefore('rebuilding', onedoor, erase);
  expect(await inTables(onedoor, 'blueberry')).toEqual(['runs']);
  await succeed(onedoor, ['export', 'now.gz']);
  expect(textOfArchive(await readFile(join(onedoor.dir, 'now.gz')))).not.toContain('blueberry');
  await onedoor.restart();
  await waitFor(async () => !(await isUnapplied(onedoor)));
  expect(await inTables(onedoor, 'blueberry')).toEqual([]);

  await say(onedoor, BOB, 'cranberry');
  await killBefore('swapping', onedoor, erase);
  expect(await isUnapplied(onedoor)).toBe(true);
  expect(await onedoor.replies(await onedoor.mention('still there'))).toEqual(['You said: still there']);
  await succeed(onedoor, erase);
  expect([await isUnapplied(onedoor), await inTables(onedoor, 'cranberry')]).toEqual([false, []]);

  await say(onedoor, BOB, 'dewberry');
  await onedoor.process.stop();
  await killBefore('rebuilding', onedoor, erase);
  // What a crash in the middle of an upload leaves.
  await withLog(onedoor.stores.natsUrl, (log) => log.jetstream.publish('$O.FILES.C.stray', 'Half of a gooseberry'));
  await succeed(onedoor, ['compact']);
  expect([await inTables(onedoor, 'berry'), await streamsHolding(onedoor, 'berry')]).toEqual([[], []]);
  expect(await streamsHolding(onedoor, 'aubergine')).toEqual(['EVENTS', 'OBJ_FILES']);
});

test('an import or a compaction that is killed, at any stage, is run again and gives the same record', async () => {
  const [whole, onedoor] = [await startOnedoor({ start: false }), await startOnedoor({ start: false })];
  await succeed(whole, ['import', ARCHIVE]);
  const rows = await tablesOf(whole);

  await killAt(/Importing .* [1-6]\d%/, onedoor, ['import', ARCHIVE]);
  expect((await onedoor.cli(['serve', 'coordinator'])).stderr).toMatch(
    '"onedoor import" is running, or was interrupted',
  );
  await killBefore('rebuilding', onedoor, ['import', ARCHIVE]);
  await succeed(onedoor, ['import', ARCHIVE]);
  expect(await tablesOf(onedoor)).toEqual(rows);

  const commits = await onedoor.commits();
  for (const progress of [/\] [1-3]\d%/, /\] [5-8]\d%/, /\] 100%/]) await killAt(progress, onedoor, ['compact']);
  await succeed(onedoor, ['compact']);
  expect((await onedoor.commits()).slice(0, commits.length)).toEqual(commits);
  await succeed(onedoor, ['replay']);
  expect(await tablesOf(onedoor)).toEqual(rows);
});

test('an erasure finds text that the tables do not show', async () => {
  const onedoor = await startOnedoor({ config });
  await onedoor.replies(await onedoor.mention('blueberry', { user: 'UBOB' }));
  await say(onedoor, BOB, 'blueberry');
  await onedoor.settle();
  await onedoor.process.stop();
  await onedoor.query('drop schema public cascade; create schema public');
  await succeed(onedoor, ['erase', '--person', 'slack:UBOB']);
  await succeed(onedoor, ['export', 'now.gz']);
  expect(textOfArchive(await readFile(join(onedoor.dir, 'now.gz')))).not.toContain('blueberry');
  expect(await onedoor.rows('runs')).toHaveLength(2);
});

test('every command works on a data folder whose system was killed, and an export moves it to another', async () => {
  const onedoor = await startOnedoor({ servers: 'private', config });
  const { run_id: anns } = await say(onedoor, ANN, 'aubergine');
  const { run_id: bobs } = await say(onedoor, BOB, 'blueberry');
  await onedoor.process.stop('SIGKILL');

  expect(await succeed(onedoor, ['erase', '--person', BOB])).toMatch('and 1 files');
  expect(await succeed(onedoor, ['audit', '--person', BOB, '--type', 'run.finished'])).toMatch(bobs);
  await killAt(/Compacting/, onedoor, ['compact']);
  await succeed(onedoor, ['compact']);
  await succeed(onedoor, ['replay']);
  expect(await succeed(onedoor, ['replay', '--verify'])).toMatch('No difference');
  await succeed(onedoor, ['export', 'moved.gz']);
  expect((await onedoor.cli(['audit', '--data', 'moved'])).stderr).toMatch('There is no log in');

  const moved = await startOnedoor({ servers: 'private', config, start: false });
  await succeed(moved, ['import', join(onedoor.dir, 'moved.gz')]);
  expect(await succeed(moved, ['resume'])).toMatch('Resumed');
  for (const system of [onedoor, moved]) {
    await system.up();
    expect((await system.api('GET', `/runs/${anns}`)).body.response).toBe('You said: aubergine');
    expect([await inTables(system, 'blueberry'), await streamsHolding(system, 'blueberry')]).toEqual([[], []]);
    expect(await streamsHolding(system, 'A file on aubergine')).toEqual(['OBJ_FILES']);
    expect((await system.run({ message: 'again' })).response).toBe('You said: again');
  }
});
