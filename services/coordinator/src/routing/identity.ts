import type { IdentityAnswer } from '@onedoor/contracts';
import type { Decision } from '../decision.ts';
import { findIdentity, people } from './tables.ts';

const IDENTITY_LIFETIME_MS = 24 * 3600 * 1000;
const UNCERTAIN_LIFETIME_MS = 30_000;

export function recordIdentity(decision: Decision, person: string, answer: IdentityAnswer): void {
  if (findIdentity(decision, person)) return;
  // When the platform cannot say, what it said before stands a little longer.
  const said = answer.known ? answer : decision.get(people, person);
  const validUntilMs = decision.nowMs + (answer.known && answer.email ? IDENTITY_LIFETIME_MS : UNCERTAIN_LIFETIME_MS);
  decision.emit({ type: 'person.identified', person, email: said?.email, validUntilMs, content: { name: said?.name } });
}
