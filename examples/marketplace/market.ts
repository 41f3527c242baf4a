import type { Turn } from 'onedoor/agent';
import { markets } from './store.ts';

/** Takes offers, such as "sell a canoe for 300". They wait in a queue until the desk drains it. */
export default function market({ text, agent, runId }: Turn): string {
  const [, title, euros] = /^sell (.+) for (\d+)$/i.exec(text) ?? [];
  if (!title) return 'Tell me what to sell, as in "sell a canoe for 300".';
  // The run's id is the listing's, so that a repeated attempt adds nothing.
  markets.change(agent.id, ({ listings }) => {
    if (listings.some(({ id }) => id === runId)) return;
    listings.push({ id: runId, title, euros: Number(euros), postedAtMs: Date.now(), state: 'queued' });
  });
  return `Queued ${title} at €${euros}.`;
}
