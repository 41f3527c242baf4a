import { readFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { call, inRounds } from '@onedoor/testing/model/simulator';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { decide, shareModel } from './support/coworkers.ts';
import { ANN, startOnedoor } from './support/onedoor.ts';

const LEAD = { as: 'lead@example.com' };
const inRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const model = await shareModel();

test('the support co-worker reads its skill and handbook, and refunds once approved, across a full restart', async () => {
  const folder = inRoot('examples/support');
  // Only the two addresses differ from the example.
  const config = parse(await readFile(join(folder, 'onedoor.yaml'), 'utf8'));
  config.agents.atlas.model.baseUrl = model.settings().baseUrl;
  config.slack.apiUrl = '${SLACK_API_URL}';
  const onedoor = await startOnedoor({
    folder,
    files: { 'onedoor.yaml': stringify(config) },
    env: {
      MODEL: 'simulated',
      ANTHROPIC_KEY: model.apiKey,
      PATH: inRoot('node_modules/.bin') + delimiter + process.env.PATH,
    },
    secrets: [model.apiKey],
    servers: 'private',
  });
  model.script = inRounds(
    call('read_skill', { name: 'refunds' }),
    call('handbook_read_text_file', { path: 'returns.md' }),
    call('refund', { order: 'A-17', euros: 40 }),
    'Order A-17 is refunded.',
  );
  const threadTs = await onedoor.mention('The saddle of order A-17 arrived torn.');
  expect(await onedoor.replies(threadTs)).toEqual([expect.stringMatching(/`refund`.*"euros": 40.*lead@example.com/s)]);

  await onedoor.restart();
  const [approval] = (await onedoor.api('GET', '/approvals', undefined, LEAD)).body.items;
  for (const _click of [1, 2]) expect((await decide(onedoor, approval, {}, LEAD)).body.status).toBe('granted');
  await onedoor.settle();

  expect((await onedoor.replies(threadTs)).slice(1)).toEqual(['Order A-17 is refunded.']);
  expect(await onedoor.events('approval.ended')).toHaveLength(1);
  expect(JSON.parse(await readFile(join(onedoor.dir, 'refunds.jsonl'), 'utf8'))).toEqual({
    order: 'A-17',
    euros: 40,
    askedBy: ANN,
  });
  expect(model.requests.map(({ round }) => round)).toEqual([0, 1, 2, 3]);
  expect(model.requests[3].results).toEqual([
    expect.stringContaining('Read `returns.md`'),
    expect.stringContaining('arrive damaged'),
    'Refunded 40 euros for order A-17.',
  ]);
});

test('the module agent pays the claims once they are approved, and hands back a file', async () => {
  const onedoor = await startOnedoor({ folder: inRoot('examples/module-agent') });
  const run = await onedoor.run({ message: 'Ann 12.50, Bob 30', headless: false });
  expect(run.approvals[0].input.claims).toHaveLength(2);
  await decide(onedoor, run.approvals[0], {}, LEAD);
  const { response, artifacts } = await onedoor.runWhen(run.run_id, 'completed');
  expect(response).toBe(`Paid 2 claims.\n\n- [paid.csv](${artifacts[0].url})`);
  expect(await (await fetch(artifacts[0].url)).text()).toBe('name,euros\nAnn,12.50\nBob,30\n');
  expect(await readFile(join(onedoor.dir, 'payments.csv'), 'utf8')).toBe('Ann,12.50\nBob,30\n');
});
