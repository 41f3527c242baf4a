import type { Outcome } from '@onedoor/contracts';
import type { Decision } from '../decision.ts';

export function ignore(reason: string, decision: Decision): Outcome {
  decision.emit({ type: 'input.ignored', reason });
  return { result: { ignored: reason } };
}
