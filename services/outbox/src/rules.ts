import {
  type BindingEvent,
  type CoordinatorEvent,
  OutboxCommand,
  OutboxEvent,
  type Outcome,
  type Recorded,
} from '@onedoor/contracts';
import { byType, type Rules } from '@onedoor/log';
import { advance } from './advance.ts';
import { endCards } from './cards.ts';
import { acceptDelivery, settleDeadLetter } from './deliveries.ts';
import { followRun, MAILED_EVENTS, type MailedEvent, startMailing } from './digests.ts';
import { evolvers } from './evolve.ts';
import type { Decision, Policy } from './policy.ts';
import { endPreview, type PreviewResult, takePreviewResult, watchRun } from './previews.ts';
import { type PartResult, takeResult } from './results.ts';
import { cards, digests, holds, keyOfRoom, lanes, mailing, parts, previews, redirects, stages } from './tables.ts';

const REPLY_EVENTS = ['delivery.requested', 'approval.ended', 'preview.requested', 'preview.ended'] as const;

type ReplyEvent = Extract<CoordinatorEvent, { type: (typeof REPLY_EVENTS)[number] }>;
type Followed = Recorded<ReplyEvent | Extract<BindingEvent, { type: 'room.moved' }>> | MailedEvent;

export type Result = PartResult | PreviewResult | { mailing: false };

function follow(event: Followed, decision: Decision, policy: Policy): void {
  if (event.type === 'delivery.requested') acceptDelivery(event, decision, policy);
  else if (event.type === 'approval.ended') endCards(event, decision, policy);
  else if (event.type === 'preview.requested') watchRun(event, decision);
  else if (event.type === 'preview.ended') endPreview(event.previewId, decision, policy);
  else if (event.type === 'room.moved')
    decision.emit({ type: 'room.redirected', room: keyOfRoom(event), to: event.to });
  else followRun(event, decision, policy);
}

function obey(command: OutboxCommand, decision: Decision, policy: Policy): Outcome | undefined {
  if (command.type === 'mailing.start') return startMailing(command.sinceMs, decision);
  return settleDeadLetter(command, decision, policy);
}

function takeAnyResult(result: Result, decision: Decision, policy: Policy): void {
  if ('partId' in result) takeResult(result, decision, policy);
  else if ('previewId' in result) takePreviewResult(result, decision, policy);
  else decision.emit({ type: 'mailing.stopped' });
}

export function outboxRules(policy: Policy): Rules<OutboxCommand, OutboxEvent, Result> {
  return {
    name: 'outbox',
    tables: [parts, lanes, holds, redirects, cards, previews, stages, mailing, digests],
    commands: OutboxCommand,
    events: OutboxEvent,
    follows: {
      coordinator: [...REPLY_EVENTS, ...(policy.mailing ? MAILED_EVENTS : [])],
      scheduler: ['delivery.requested'],
      'channel-provisioner': ['delivery.requested', 'room.moved'],
    },
    decide(input, decision) {
      if (input.kind === 'command') return obey(input.command, decision, policy);
      if (input.kind === 'event') follow(input.event as Followed, decision, policy);
      else if (input.kind === 'result') takeAnyResult(input.result, decision, policy);
      else if (input.table === previews.name) decision.emit({ type: 'preview.checking', previewId: input.key });
      else advance(decision.need(parts, input.key).to, decision, policy);
      return undefined;
    },
    evolve: byType(evolvers),
  };
}
