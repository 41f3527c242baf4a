import { compileWhenHot, event, Outcome, type Recorded, type ServiceName } from '@onedoor/contracts';
import { z } from 'zod';
import type { Rows, Rules, Table } from './service.ts';
import { stamping } from './traces.ts';

/** The events that the loop itself records for every service. */
export const LoopEvent = compileWhenHot(
  z.discriminatedUnion('type', [
    event('command.settled', { fingerprint: z.string().optional(), outcome: Outcome }),
    event('input.rejected', { reason: z.string() }),
  ]),
);
export type LoopEvent = ReturnType<typeof LoopEvent.parse>;

export interface OutcomeRow {
  fingerprint?: string;
  outcome: Outcome;
}

export const OUTCOMES: Record<ServiceName, Table<OutcomeRow>> = {
  coordinator: { name: 'coordinator_outcomes' },
  scheduler: { name: 'scheduler_outcomes' },
  outbox: { name: 'outbox_outcomes' },
  'channel-provisioner': { name: 'provisioner_outcomes' },
};

export function isLoopEvent<Event extends { type: string }>(event: Event): event is Event & LoopEvent {
  return event.type === 'command.settled' || event.type === 'input.rejected';
}

/** The one way in which an event reaches the rows, whether live, recovering or replaying. */
export function applyEvent(rules: Rules, event: Recorded<{ type: string }>, rows: Rows): void {
  if (!isLoopEvent(event)) rules.evolve(event, event.trace ? stamping(rows, event.trace) : rows);
  else if (event.type === 'command.settled' && event.cause) {
    rows.put(OUTCOMES[rules.name], event.cause, { fingerprint: event.fingerprint, outcome: event.outcome });
  }
}
