import { defineTool, type RunContext } from 'onedoor/agent';
import { boards, inState, type Listing, markets } from './store.ts';

const MAX_IDEAS = 3;

/** The application says which market an advisor serves, as `data.market`. */
const liveFor = ({ data }: RunContext['agent']): Listing[] => inState(markets.read(String(data.market)), 'live');

export const read_board = defineTool({
  description: "The seller's wants, with their leads, and ideas.",
  readOnly: true,
  execute: (_input, { agent }) => boards.read(agent.id),
});

export const trigger_tend = defineTool({
  description: 'Drop the leads whose listings are no longer live.',
  idempotent: true,
  execute: (_input, { agent }) =>
    boards.change(agent.id, ({ wants }) => {
      const live = new Set(liveFor(agent).map(({ id }) => id));
      const dropped = wants.flatMap(({ leads }) => leads).filter((id) => !live.has(id)).length;
      for (const want of wants) want.leads = want.leads.filter((id) => live.has(id));
      return { dropped };
    }),
});

export const trigger_scout = defineTool({
  description: 'Search the market for each want.',
  idempotent: true,
  execute: (_input, { agent }) =>
    boards.change(agent.id, ({ wants }) => {
      const live = liveFor(agent);
      for (const want of wants)
        want.leads = live.filter(({ title }) => title.toLowerCase().includes(want.words)).map(({ id }) => id);
      return { leads: wants.flatMap(({ leads }) => leads).length };
    }),
});

export const trigger_dream = defineTool({
  description: 'Pin the cheapest listings that no want covers, as ideas.',
  idempotent: true,
  execute: (_input, { agent }) =>
    boards.change(agent.id, (board) => {
      const unasked = liveFor(agent).filter(
        ({ title }) => !board.wants.some(({ words }) => title.toLowerCase().includes(words)),
      );
      board.ideas = unasked
        .sort((a, b) => a.euros - b.euros)
        .slice(0, MAX_IDEAS)
        .map(({ title }) => title);
      return { ideas: board.ideas };
    }),
});
