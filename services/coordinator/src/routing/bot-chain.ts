import type { ChatMessage } from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { chains, keyOfThread } from './tables.ts';

const MAX_BOT_CHAIN = 5;

export const CHAIN_ENDED = `Bots have had ${MAX_BOT_CHAIN} turns in this thread since a person last wrote.`;

/** Counts a bot's message that is about to be answered. False once two bots could be talking for ever. */
export function extendChain({ place, messageId, bot }: ChatMessage, decision: Decision): boolean {
  if (!bot) return true;
  const thread = keyOfThread(decision, { ...place, thread: place.thread ?? messageId });
  const depth = (decision.get(chains, thread)?.depth ?? 0) + 1;
  if (depth <= MAX_BOT_CHAIN) decision.emit({ type: 'chain.changed', thread, depth });
  return depth <= MAX_BOT_CHAIN;
}

export function breakChain({ place, bot }: ChatMessage, decision: Decision): void {
  if (bot || place.thread === undefined) return;
  const thread = keyOfThread(decision, place);
  if (decision.get(chains, thread)) decision.emit({ type: 'chain.changed', thread, depth: 0 });
}
