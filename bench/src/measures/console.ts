import { Pool } from 'undici';
import type { Measure } from '../bench.ts';
import { browserOf } from '../console/browser.ts';
import { seedRuns } from '../console/seed.ts';
import { elapsedMs, IN_FLIGHT, keepInFlight, times } from '../load.ts';
import type { Row } from '../report.ts';
import { median } from '../rounds.ts';

const TRIES = 5;

export const consolePages: Measure = async (bench) => {
  const [runs, streams] = bench.quick ? [20_000, 100] : [1_000_000, 2000];
  const onedoor = await bench.freshOnedoor('console');
  await keepInFlight(onedoor.slack.turn, IN_FLIGHT, times(2000));
  const { runId, sessionId } = await seedRuns(onedoor, runs);
  const pool = new Pool((await onedoor.stores()).url);
  const [admin, owner, person, newcomer] = await Promise.all([
    browserOf(onedoor, pool),
    browserOf(onedoor, pool, 'ann@example.com'),
    browserOf(onedoor, pool, 'person7@example.com'),
    browserOf(onedoor, pool, 'nobody@example.com'),
  ]);

  const everyPage = ['/login', '/approvals', '/sessions?scope=chats&limit=15', '/coworkers'];
  const pages: Record<string, [typeof admin, ...string[]][]> = {
    'the sidebar': [admin, person, newcomer].map((who) => [who, ...everyPage]),
    'a chat': [[admin, `/sessions/${sessionId}`, `/sessions/${sessionId}/turns?limit=30`]],
    sessions: [admin, person, newcomer].map((who) => [who, '/sessions?limit=50']),
    'an agent': [[owner, '/agents', '/agents/bench/triggers', '/platforms', '/sessions?agent=bench&limit=50']],
    automations: [[admin, '/automations', '/watches', '/workflows']],
    operations: [[admin, '/activity?hours=24', '/services', '/dead-letters']],
    why: [[admin, `/why?link=${runId}`]],
    audit: [[admin, '/audit?limit=50', '/audit?person=nobody', `/audit?to=${new Date().toISOString()}&limit=50`]],
  };
  const rows: Row[] = [];
  for (const [page, visitors] of Object.entries(pages)) {
    const queries: number[][] = [];
    for (const [browser, ...paths] of visitors) {
      for (const path of paths)
        queries.push(await keepInFlight(() => elapsedMs(() => browser.call(path)), 1, times(TRIES)));
    }
    const samples = queries.sort((a, b) => median(b) - median(a))[0] ?? [];
    const what = `Console, ${runs.toLocaleString('en')} runs stored: the slowest query of ${page}`;
    rows.push({ what, samples, unit: 'ms', target: { atMost: 100 } });
  }

  const say = (key: number, message: string): Promise<{ session_id: string }> =>
    owner.call('/runs', { message, conversation_key: String(key), headless: false });
  const chats: Awaited<ReturnType<typeof owner.follow>>[] = [];
  let keys = 0;
  const openOne = async (key: number): Promise<void> => {
    chats[key] = await owner.follow((await say(key, 'first')).session_id);
  };
  await keepInFlight(() => elapsedMs(() => openOne(keys++)), 50, times(streams));
  const tell = (key: number): Promise<number> =>
    elapsedMs(() => Promise.all([chats[key]?.until('You said: second'), say(key, 'second')]));
  keys = 0;
  const tookMs = await keepInFlight(() => tell(keys++), 50, times(streams));
  const what = `${streams.toLocaleString('en')} open streams, 50 turns in flight: from a message to its answer on the stream`;
  rows.push({ what, samples: tookMs, unit: 'ms' });

  const samples = [(await admin.firstLoadBytes()) / 1000];
  await pool.destroy();
  await onedoor.stop();
  return [...rows, { what: "The console's first load, compressed", samples, unit: 'KB', target: { atMost: 300 } }];
};
