import { type ChatInput, type Outcome, refuse } from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { held, idOfSender } from './tables.ts';

const MAX_HELD_PER_PERSON = 100;

/** Keeps an input until the platform has said who sent it. It is then decided afresh. */
export function hold(input: ChatInput, decision: Decision): Outcome {
  const { place, sender } = input;
  const waiting = decision.get(held, idOfSender(place.platform, sender))?.inputs.length ?? 0;
  if (waiting >= MAX_HELD_PER_PERSON) return refuse('limit_reached', 'Too much from this sender is already waiting.');
  decision.emit({ type: 'input.held', place, sender, content: { input } });
  return { result: { held: true } };
}
