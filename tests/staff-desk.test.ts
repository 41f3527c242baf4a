import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { call, inRounds } from '@onedoor/testing/model/simulator';
import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { shareModel } from './support/coworkers.ts';
import { ANN, shareOnedoor } from './support/onedoor.ts';
import { asApplication } from './support/rooms.ts';

const model = await shareModel();

// examples/marketplace, with the two addresses pointed at the simulators, and one agent more.
const shared = shareOnedoor(async () => {
  const folder = fileURLToPath(new URL('../examples/marketplace', import.meta.url));
  const config = parse(await readFile(join(folder, 'onedoor.yaml'), 'utf8'));
  config.types.market.desk.model.baseUrl = model.settings().baseUrl;
  config.slack.apiUrl = '${SLACK_API_URL}';
  config.agents = {
    atlas: { owner: ANN, model: model.settings(), instructions: 'Ordinary duty.', limits: { tokensPerDay: 300 } },
  };
  return {
    folder,
    files: { 'onedoor.yaml': stringify(config) },
    env: { MODEL: 'simulated', ANTHROPIC_KEY: model.apiKey },
  };
});
const { api, settledIn } = asApplication(() => shared.current, 'market,advisor');
const tell = async (agent, message) => (await api('POST', '/runs', { agent, message })).body;

/** Writes in a room, has the desk call these tools in turn, and gives what they returned. */
async function atDesk(room, text, calls, where) {
  model.script = inRounds(...calls.map((one) => (typeof one === 'string' ? call(one) : one)));
  const [answer] = await shared.current.replies(
    await shared.current.say(text, { channel: room.id, ...where }),
    1,
    room.id,
  );
  return answer.split('\n').map((line) => (/^[[{]/.test(line) ? JSON.parse(line) : line));
}

test('"run a sweep" in a market\'s room sweeps that market and no other, and is answered in the thread', async () => {
  const data = { listingDays: 0 };
  const [north, south] = await Promise.all(
    ['north-fork-valley', 'south'].map((id) => settledIn(id, 'market', { data })),
  );
  expect(north).toMatchObject({ name: 'market-north-fork-valley', kind: 'channel' });
  for (const market of ['north-fork-valley', 'south']) await tell(market, 'sell a canoe for 300');
  for (const room of [north, south]) await atDesk(room, 'publish', ['trigger_drain']);

  // Bob is neither owner nor listed, but this type's operators are the room.
  expect(await atDesk(north, 'run a sweep', ['trigger_sweep'], { user: 'UBOB' })).toEqual([{ expired: 1 }]);
  expect(model.requests.at(-1).system).toMatch(
    /staff desk.*north-fork-valley.*You operate this local market.*"listingDays":0/s,
  );
  expect((await shared.current.rows('runs')).at(-1).conversation).toMatch(
    new RegExp(`^market~north-fork-valley~slack:${north.id}:`),
  );

  const [health, [listing], metrics] = await atDesk(south, 'how is it?', [
    'market_health',
    'list_listings',
    'trigger_metrics',
  ]);
  expect([health, metrics]).toMatchObject([{ live: 1, expired: 0 }, { medianEuros: 300 }]);
  const reading = [call('read_listing', { id: listing.id }), 'read_market'];
  expect(await atDesk(south, 'details', reading)).toMatchObject([{ title: 'a canoe' }, { metrics }]);
  expect((await atDesk(north, 'details', reading))[0]).toContain('no such listing');
});

test("an advisor's desk is private, tends its board, and answers only its owner", async () => {
  const { say, slack, settle, replies } = shared.current;
  const market = await settledIn('east', 'market');
  for (const offer of ['a red canoe for 200', 'a lamp for 5']) await tell('east', `sell ${offer}`);
  await atDesk(market, 'publish', ['trigger_drain']);
  const room = await settledIn('seller-7', 'advisor', { data: { market: 'east' } });
  await tell('seller-7', 'find canoe');
  expect([room.name, room.kind]).toEqual(['advisor-seller-7', 'group']);
  expect(
    await atDesk(room, 'do your rounds', ['trigger_scout', 'trigger_dream', 'trigger_tend', 'read_board']),
  ).toMatchObject([{ leads: 1 }, { ideas: ['a lamp'] }, { dropped: 0 }, { wants: [{ words: 'canoe' }] }]);

  const [refused, unbound] = [await say('show me', { channel: room.id, user: 'UBOB' }), await say('run a sweep')];
  await settle();
  expect([await replies(refused, 0, room.id), await replies(unbound, 0)]).toEqual([[], []]);
  expect(slack.ephemerals).toMatchObject([
    { user: 'UBOB', text: expect.stringContaining('only the owner and the operators') },
  ]);
});

test('every desk reads its agent, and answers while the agent is paused or out of budget', async () => {
  const { run, slack, replies, mention } = shared.current;
  const room = await waitFor(() => slack.channels().find(({ name }) => name === 'agent-atlas'));
  await replies(undefined, 1, room.id);
  model.script = () => ({ refuse: 'invalid', detail: 'No such model' });
  await run({ agent: 'atlas', message: 'a private matter' });
  expect(model.requests[0].tools.filter((name) => /agent/.test(name))).toEqual([]);
  model.script = inRounds(call('pause_agent'), call('remember', { fact: 'Launch is on Monday' }));
  expect((await replies(await mention('note this')))[0]).toContain('There is no such tool');
  expect(await run({ agent: 'atlas', message: 'more' })).toMatchObject({ status: 429 });

  const report = await atDesk(room, 'what is wrong?', [
    {
      calls: [
        { name: 'agent_runs', input: { failedOnly: true } },
        ...['agent_runs', 'agent_usage', 'agent_memory', 'pause_agent'].map((name) => ({ name })),
      ],
    },
  ]);
  expect(report).toMatchObject([
    [{ status: 'failed', error: expect.stringContaining('No such model') }],
    [{ status: 'completed' }, { status: 'failed' }],
    { today: { inputTokens: 300 }, limits: { tokensPerDay: 300 } },
    [{ fact: 'Launch is on Monday' }],
    'Paused.',
  ]);
  expect(JSON.stringify(report)).not.toContain('a private matter');
  expect(model.requests.at(-1).system).not.toContain('Ordinary duty');
  expect(await run({ agent: 'atlas', message: 'more' })).toMatchObject({ code: 'disabled' });

  const calls = [{ calls: [{ name: 'agent_health' }] }, 'resume_agent'];
  expect(await atDesk(room, 'resume', calls)).toMatchObject([
    { state: 'disabled', rooms: [{ state: 'ready' }] },
    'Resumed.',
  ]);
});
