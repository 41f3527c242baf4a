import { type DeliveryRequested, OutboxCommand, OutboxEvent, type Recorded } from '@onedoor/contracts';
import { byType, type Rules } from '@onedoor/log';
import { acceptDelivery, advance, type Policy, settleDeadLetter } from './deliveries.ts';
import { evolvers } from './evolve.ts';
import { type PartResult, takeResult } from './results.ts';
import { holds, lanes, parts } from './tables.ts';

export function outboxRules(policy: Policy): Rules<OutboxCommand, OutboxEvent, PartResult> {
  return {
    name: 'outbox',
    tables: [parts, lanes, holds],
    commands: OutboxCommand,
    events: OutboxEvent,
    follows: { coordinator: ['delivery.requested'] },
    decide(input, decision) {
      if (input.kind === 'command') return settleDeadLetter(input.command, decision, policy);
      if (input.kind === 'event') acceptDelivery(input.event as Recorded<DeliveryRequested>, decision, policy);
      else if (input.kind === 'result') takeResult(input.result, decision, policy);
      else advance(decision.need(parts, input.key).to, decision, policy);
      return undefined;
    },
    evolve: byType(evolvers),
  };
}
