import {
  type BindingEvent,
  type DeliveryRequested,
  OutboxCommand,
  OutboxEvent,
  type Recorded,
} from '@onedoor/contracts';
import { byType, type Rules } from '@onedoor/log';
import { type ApprovalEnded, endCards } from './cards.ts';
import { acceptDelivery, advance, type Decision, type Policy, settleDeadLetter } from './deliveries.ts';
import { evolvers } from './evolve.ts';
import { type PartResult, takeResult } from './results.ts';
import { cards, holds, keyOfRoom, lanes, parts, redirects } from './tables.ts';

type Followed = Recorded<DeliveryRequested | ApprovalEnded | Extract<BindingEvent, { type: 'room.moved' }>>;

function follow(event: Followed, decision: Decision, policy: Policy): void {
  if (event.type === 'delivery.requested') acceptDelivery(event, decision, policy);
  else if (event.type === 'approval.ended') endCards(event, decision, policy);
  else decision.emit({ type: 'room.redirected', room: keyOfRoom(event), to: event.to });
}

export function outboxRules(policy: Policy): Rules<OutboxCommand, OutboxEvent, PartResult> {
  return {
    name: 'outbox',
    tables: [parts, lanes, holds, redirects, cards],
    commands: OutboxCommand,
    events: OutboxEvent,
    follows: {
      coordinator: ['delivery.requested', 'approval.ended'],
      scheduler: ['delivery.requested'],
      'channel-provisioner': ['delivery.requested', 'room.moved'],
    },
    decide(input, decision) {
      if (input.kind === 'command') return settleDeadLetter(input.command, decision, policy);
      if (input.kind === 'event') follow(input.event as Followed, decision, policy);
      else if (input.kind === 'result') takeResult(input.result, decision, policy);
      else advance(decision.need(parts, input.key).to, decision, policy);
      return undefined;
    },
    evolve: byType(evolvers),
  };
}
