import { waitFor } from '@onedoor/testing/wait-for';
import { expect, test } from 'vitest';
import { SEED } from './support/chaos.ts';
import { startOnedoor } from './support/onedoor.ts';
import { seededRandom } from './support/random.ts';
import { asApplication } from './support/rooms.ts';
import { serve, serveAll } from './support/services.ts';

const AGENTS = 1000;
const KILLS = 4;

test(`1,000 agents born at once get one room each, while provisioners are killed and chat goes on (seed ${SEED})`, {
  timeout: 240_000,
}, async () => {
  const random = seededRandom(SEED * 7919);
  const onedoor = await startOnedoor({
    start: false,
    slack: { rateLimits: true, speed: 100, echoes: false },
    config: { types: { shop: { module: './echo.mjs', channel: { name: 'shop-{{ name }}' } } } },
  });
  const { slack } = onedoor;
  const { provisioner } = await serveAll(onedoor);
  const [standby, web] = [await serve(onedoor, 'channel-provisioner'), await serve(onedoor, 'web')];
  await Promise.all([standby.becomes('standby'), web.becomes('up')]);
  slack.inject({
    method: 'conversations.create',
    times: Infinity,
    when: () => random() < 0.01,
    fault: { kind: 'accept-and-drop' },
  });

  onedoor.url = web.url;
  const { birth } = asApplication(() => onedoor, 'shop');
  // Pairs share a name, so that a room that one made is there for the other to adopt wrongly.
  const births = await Promise.all(
    Array.from({ length: AGENTS }, (_, index) => birth(`a${index}`, 'shop', { name: `n${index >> 1}x` })),
  );
  expect(new Set(births.map(({ status }) => status))).toEqual(new Set([201]));

  const shops = () => slack.channels().filter(({ name }) => name?.startsWith('shop-'));
  for (let kill = 0; kill < KILLS; kill++) {
    const leader = await waitFor(async () => {
      const states = await Promise.all([provisioner, standby].map((service) => service.state().catch(() => '')));
      return [provisioner, standby][states.indexOf('leading')];
    });
    const atRooms = shops().length + random() * 100;
    await waitFor(() => shops().length >= Math.min(atRooms, AGENTS));
    await leader.process.stop('SIGKILL');
    leader.start();
    // The reply does not wait behind the rooms that are still to be made.
    await onedoor.replies(await onedoor.mention(`during ${kill}`));
    if (kill === 0) expect(shops().length).toBeLessThan(AGENTS);
  }

  await waitFor(
    async () => (await onedoor.query("select 1 from rooms where data->>'introduced' = 'true'")).length === AGENTS,
    150_000,
  );
  await onedoor.settle();
  const bindings = await onedoor.query('select key, agent_id from bindings');
  expect(new Set(bindings.map((binding) => binding.agent_id)).size).toBe(AGENTS);
  expect(bindings.map(({ key }) => key).sort()).toEqual(
    shops()
      .map(({ id }) => `slack:${id}`)
      .sort(),
  );
  expect(shops().filter(({ id, members }) => !members.includes('UANN') || slack.replies(id).length !== 1)).toEqual([]);
  expect(slack.calls.some(({ method, outcome }) => method === 'conversations.create' && outcome === 'http_429')).toBe(
    true,
  );
});
