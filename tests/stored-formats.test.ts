import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { startOnedoor } from './support/onedoor.ts';
import { succeed, tablesOf } from './support/record.ts';

const FIXTURES = fileURLToPath(new URL('fixtures/', import.meta.url));
const versions = readdirSync(FIXTURES).flatMap((name) => /^(.+)\.log\.jsonl\.gz$/.exec(name)?.[1] ?? []);

test('this version has a fixture', () => {
  expect(versions).toContain(JSON.parse(readFileSync(`${FIXTURES}../../package.json`, 'utf8')).version);
});

test.each(versions)('the log that %s wrote replays to the state that it had', async (version) => {
  const onedoor = await startOnedoor({ start: false });
  await succeed(onedoor, ['import', `${FIXTURES}${version}.log.jsonl.gz`]);
  const then = JSON.parse(gunzipSync(readFileSync(`${FIXTURES}${version}.rows.json.gz`)).toString());
  expect(then.runs.length).toBeGreaterThan(10);
  // Every row, and no other. A table, a column or a field that has been added since is no difference.
  expect(await tablesOf(onedoor)).toMatchObject(then);
});
