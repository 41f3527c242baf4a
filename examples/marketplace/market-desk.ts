import { defineTool, z } from 'onedoor/agent';
import { inState, markets } from './store.ts';

// Each tool acts on `agent.id`, which Onedoor supplies. The model cannot name another market.

const DAY_MS = 24 * 3600 * 1000;
const DEFAULT_LISTING_DAYS = 30;

export const read_market = defineTool({
  description: "The market's settings and its latest metrics.",
  readOnly: true,
  execute: (_input, { agent }) => ({ name: agent.name, settings: agent.data, metrics: markets.read(agent.id).metrics }),
});

export const market_health = defineTool({
  description: 'How many listings are queued, live and expired.',
  readOnly: true,
  execute(_input, { agent }) {
    const market = markets.read(agent.id);
    return {
      queued: inState(market, 'queued').length,
      live: inState(market, 'live').length,
      expired: inState(market, 'expired').length,
    };
  },
});

export const list_listings = defineTool({
  description: 'The ids and titles of the listings in one state.',
  inputSchema: z.object({ state: z.enum(['queued', 'live', 'expired']).default('live') }),
  readOnly: true,
  execute: ({ state }, { agent }) => inState(markets.read(agent.id), state).map(({ id, title }) => ({ id, title })),
});

export const read_listing = defineTool({
  description: 'One listing, in full.',
  inputSchema: z.object({ id: z.string() }),
  readOnly: true,
  execute: ({ id }, { agent }) =>
    markets.read(agent.id).listings.find((listing) => listing.id === id) ?? 'This market has no such listing.',
});

export const trigger_sweep = defineTool({
  description: 'Expire the live listings that are older than the market allows.',
  idempotent: true,
  execute: (_input, { agent }) =>
    markets.change(agent.id, (market) => {
      const oldestMs = Date.now() - Number(agent.data.listingDays ?? DEFAULT_LISTING_DAYS) * DAY_MS;
      const stale = inState(market, 'live').filter(({ postedAtMs }) => postedAtMs <= oldestMs);
      for (const listing of stale) listing.state = 'expired';
      return { expired: stale.length };
    }),
});

export const trigger_drain = defineTool({
  description: 'Publish every queued listing.',
  idempotent: true,
  execute: (_input, { agent }) =>
    markets.change(agent.id, (market) => {
      const queued = inState(market, 'queued');
      for (const listing of queued) listing.state = 'live';
      return { published: queued.length };
    }),
});

export const trigger_metrics = defineTool({
  description: "Take the market's metrics afresh.",
  idempotent: true,
  execute: (_input, { agent }) =>
    markets.change(agent.id, (market) => {
      const prices = inState(market, 'live')
        .map(({ euros }) => euros)
        .sort((a, b) => a - b);
      market.metrics = {
        live: prices.length,
        medianEuros: prices[prices.length >> 1],
        takenAt: new Date().toISOString(),
      };
      return market.metrics;
    }),
});
