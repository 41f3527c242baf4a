import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Draft, readLog } from '@onedoor/log';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { RULES } from '../cli/src/system/rules.ts';
import { AS_ANN, AS_BOB, everyFeature, useEveryFeature } from './support/every-feature.ts';
import { ANN, BOB, shareOnedoor, startOnedoor } from './support/onedoor.ts';
import { shareOutside } from './support/outside.ts';
import { streamsHolding, succeed, tablesHolding, tablesOf, textOfArchive } from './support/record.ts';
import { withLog } from './support/stored.ts';

// These tests follow one system through its life, so they run in order.

const [ANNS, BOBS] = [AS_ANN.word, AS_BOB.word];
const outside = await shareOutside();
const shared = shareOnedoor(everyFeature(outside));
const made = {};

const effects = () => outside.calls(shared.current);
/** A link holds the public address, which is not this one. */
const statusOfArtifact = async ({ artifacts: [{ url }] }) =>
  (await fetch(url.replace(new URL(url).origin, shared.current.url))).status;
const audit = async (...flags) =>
  (await succeed(shared.current, ['audit', '--json', ...flags]))
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const exported = async (name) => {
  await succeed(shared.current, ['export', name]);
  return readFile(join(shared.current.dir, name));
};

test('text lives only in the content of events, and every event evolves without it', async () => {
  const onedoor = shared.current;
  Object.assign(made, await useEveryFeature(onedoor, outside, { large: AS_BOB }));
  expect(Object.values(effects())).not.toContain(0);

  const holding = tablesHolding(await tablesOf(onedoor), BOBS);
  expect(holding).toEqual(
    expect.arrayContaining([
      'runs',
      'steps',
      'approvals',
      'notes',
      'automations',
      'watches',
      'executions',
      'summaries',
    ]),
  );
  const commits = await onedoor.commits();
  const bare = commits.flatMap(({ events }) => events).map(({ content: _, ...event }) => event);
  expect(bare.filter((event) => JSON.stringify(event).includes(BOBS))).toEqual([]);

  await withLog(onedoor.stores.natsUrl, async (log) => {
    const drafts = new Map(RULES.map((rules) => [rules.name, { rules, rows: new Draft(() => null) }]));
    for await (const { subject, json } of readLog(log, 0, commits.length)) {
      const { rules, rows } = drafts.get(subject.split('.').at(-1));
      for (const { content: _, ...event } of JSON.parse(json).events)
        if (event.type !== 'command.settled') rules.evolve(event, rows);
    }
    for (const { rows } of drafts.values()) expect(rows.changes.size).toBeGreaterThan(0);
  });
});

test('the audit filters, shows who asked and whose credentials were used, and holds no text', async () => {
  const onedoor = shared.current;
  const following = onedoor.spawn(['audit', '--follow', '--type', 'run.finished', '--limit', '1']);
  const { run_id: runId, session_id: sessionId } = made.bob.attached;
  const [ofRun, ofSession, ofBob, tooLate] = await Promise.all([
    audit('--run', runId),
    audit('--session', sessionId, '--limit', '2'),
    audit('--person', ' Bob@Example.com', '--agent', 'atlas', '--type', 'approval.ended', '--since', '1h'),
    audit('--until', '2001-01-01'),
  ]);
  expect([ofRun[0].type, ofRun.at(-1).type]).toEqual(['run.queued', expect.stringMatching(/run.finished|digest/)]);
  for (const entry of ofRun) expect(entry).toMatchObject({ run_id: runId, asked_by: BOB, runs_as: ANN });
  expect(JSON.stringify(ofRun)).not.toContain(BOBS);
  expect(ofSession).toEqual(ofRun.slice(-2));
  expect(ofBob.at(-1)).toMatchObject({ person: ANN, asked_by: BOB, agent: 'atlas' });
  expect(tooLate).toEqual([]);

  await waitFor(() => following.stdout.includes('run.finished'));
  const { run_id: next } = await onedoor.run({ agent: 'worker', message: 'one more' }, { as: BOB });
  await waitFor(() => following.stdout.includes(next));
  expect(following.stdout.split('\n')[1]).toMatch(`run.finished agent=worker asked_by=${BOB} runs_as=${ANN}`);
  await following.stop();
  await onedoor.settle();
});

test('while it runs, --verify names the rows that differ, and replay mends them with no effect', async () => {
  const onedoor = shared.current;
  const [before, calls] = [await tablesOf(onedoor), effects()];
  const { run_id: runId } = made.ann.attached;
  await onedoor.query(
    `update runs set status = 'failed' where key = '${runId}'; delete from notes; insert into rates values ('stray')`,
  );
  const { code, stdout } = await onedoor.cli(['replay', '--verify']);
  expect(code).toBe(1);
  expect(
    stdout
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(/ +/).slice(0, 4)),
  ).toEqual([
    ['notes', '6', 'missing', expect.any(String)],
    ['rates', '1', 'extra', 'stray'],
    ['runs', '1', 'different', runId],
  ]);
  await succeed(onedoor, ['replay']);
  expect(await tablesOf(onedoor)).toEqual(before);
  expect(effects()).toEqual(calls);
  expect(await onedoor.replies(await onedoor.mention('still there'))).toEqual(['You said: still there']);
  await onedoor.settle();
  expect(await succeed(onedoor, ['replay', '--verify'])).toMatch('No difference');
});

test('a dropped database is replayed to the same rows, with no call to a platform or an agent', async () => {
  const onedoor = shared.current;
  await onedoor.process.stop();
  const [before, calls] = [await tablesOf(onedoor), effects()];
  await onedoor.query('drop schema public cascade; create schema public');
  expect((await onedoor.cli(['replay'])).stderr).toMatch(/Replaying \[#+\] 100%/);
  expect(await tablesOf(onedoor)).toEqual(before);
  expect(effects()).toEqual(calls);
});

test('an import refuses a bad archive before it writes, and restores the same rows, files and secrets', async () => {
  const onedoor = shared.current;
  const archive = await exported('whole.gz');
  const other = await startOnedoor({ start: false });
  const text = gunzipSync(archive).toString();
  const bad = [
    ['checksum is wrong', gzipSync(text.replace(ANNS, 'courgette'))],
    ['is damaged', archive.subarray(0, -100)],
    ['Upgrade Onedoor', gzipSync(text.replace('"v":1', '"v":2'))],
    ['not the key', archive, { ONEDOOR_SECRET: 'another-key-of-enough-length' }],
  ];
  const refusing = bad.map(async ([cause, bytes, env], index) => {
    await writeFile(join(other.dir, `${index}.gz`), bytes);
    expect(await other.cli(['import', `${index}.gz`], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  });
  await Promise.all(refusing);

  const calls = effects();
  const path = join(onedoor.dir, 'whole.gz');
  await succeed(other, ['import', path]);
  expect(await tablesOf(other)).toEqual(await tablesOf(onedoor));
  expect(await streamsHolding(other, `A note on ${ANNS}`)).toContain('OBJ_FILES');
  expect([effects(), other.slack.calls]).toEqual([calls, []]);
  const [secrets, again] = await Promise.all([
    other.cli(['secrets', 'list', '--owner', ANN]),
    other.cli(['import', path]),
  ]);
  expect(secrets.stdout).toMatch('TOKEN');
  expect(again.stderr).toMatch('Import into a new data folder');
});

test("erasing a person clears every view, replay and export, and leaves the trail and others' words", async () => {
  const onedoor = shared.current;
  await onedoor.restart();
  const waiting = {
    bob: await onedoor.mention(`last question ${BOBS}`, { user: 'UBOB' }),
    ann: await onedoor.mention('last question'),
  };
  await Promise.all([onedoor.replies(waiting.bob), onedoor.replies(waiting.ann)]);
  await onedoor.settle();
  const rowsHolding = (tables, text) =>
    Object.values(tables)
      .flat()
      .filter((row) => JSON.stringify(row).includes(text));
  const annsTurns = ({ runs }) =>
    runs.flatMap(({ data: { person, job, asked, response } }) => (person === ANN && !job ? { asked, response } : []));
  const before = await tablesOf(onedoor);

  await succeed(onedoor, ['erase', '--person', BOB]);
  const after = await tablesOf(onedoor);
  expect(rowsHolding(after, BOBS)).toEqual([]);
  expect(rowsHolding(after, ANNS)).toEqual(
    expect.arrayContaining(rowsHolding(before, ANNS).filter((row) => !JSON.stringify(row).includes(BOBS))),
  );
  expect(annsTurns(after)).toEqual(annsTurns(before));
  expect(after.runs.map(({ key }) => key)).toEqual(before.runs.map(({ key }) => key));
  expect([await statusOfArtifact(made.bob.attached), await statusOfArtifact(made.ann.attached)]).toEqual([404, 200]);
  const [archive, orders] = await Promise.all([
    exported('erased.gz').then(textOfArchive),
    audit('--type', 'erasure.ordered'),
  ]);
  expect(archive.split('\n').filter((line) => line.includes(BOBS))).toEqual([]);
  for (const kept of [`\nNever attached, by ${ANNS}`, '\nA form that everybody sends']) expect(archive).toContain(kept);
  expect(orders[0]).toMatchObject({ person: BOB });

  await onedoor.say('indeed', { threadTs: waiting.ann });
  expect((await onedoor.replies(waiting.ann, 2))[1]).toBe('You answered indeed');
  await onedoor.mention('again', { threadTs: made.bob.thread, user: 'UBOB' });
  expect((await onedoor.replies(made.bob.thread, 4))[3]).toBe('You said: again');
  await onedoor.settle();
});

test('compacting takes erased text out of every stream, survives a kill, and keeps an unread message', async () => {
  const onedoor = shared.current;
  expect((await onedoor.cli(['compact'])).stderr).toMatch('needs Onedoor to be stopped');
  await onedoor.process.stop();
  expect(await streamsHolding(onedoor, BOBS)).toEqual(['COMMANDS', 'EVENTS', 'OBJ_FILES']);
  const before = await tablesOf(onedoor);
  const door = onedoor.spawn(['serve', 'ingress-slack', '--port', String(onedoor.port)]);
  await waitFor(() => door.stdout.includes('started') || door.stderr.includes('started'));
  const unread = await onedoor.mention('while you were away');
  await door.stop();

  // Past the half, the old log is gone and the new one is being filled.
  const killed = onedoor.spawn(['compact'], {
    onOutput: (text) => /\] [6-9]\d%/.test(text) && killed.signal('SIGKILL'),
  });
  expect(await killed.exited).toBe('SIGKILL');
  expect((await onedoor.cli(['serve', 'coordinator'])).stderr).toMatch(
    '"onedoor compact" is running, or was interrupted',
  );
  await succeed(onedoor, ['compact']);

  expect(await streamsHolding(onedoor, BOBS)).toEqual([]);
  expect(await streamsHolding(onedoor, ANNS)).toEqual(['EVENTS', 'OBJ_FILES']);
  expect(await tablesOf(onedoor)).toEqual(before);
  await onedoor.up();
  expect(await onedoor.replies(unread)).toEqual(['You said: while you were away']);
  await onedoor.settle();
});

test('erasing a session or an agent takes that alone', async () => {
  const onedoor = shared.current;
  const texts = async () =>
    (await onedoor.rows('runs')).flatMap(({ runId, agentId, asked }) =>
      asked?.text.includes(ANNS) ? `${runId} ${agentId}: ${asked.text}` : [],
    );
  const before = await texts();
  await succeed(onedoor, ['erase', '--session', made.ann.attached.session_id]);
  const rest = before.filter((text) => !text.startsWith(made.ann.attached.run_id));
  expect([await texts(), rest.length]).toEqual([rest, before.length - 1]);
  expect(await streamsHolding(onedoor, `A note on ${ANNS}`)).not.toContain('OBJ_FILES');
  await succeed(onedoor, ['erase', '--agent', 'atlas']);
  expect(await texts()).toEqual(rest.filter((text) => !/ atlas:|Help with/.test(text)));
  expect(await onedoor.rows('notes')).toMatchObject([{ agentId: 'worker' }]);
});
