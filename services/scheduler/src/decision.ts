import type { Decision as AnyDecision, Evolvers } from '@onedoor/log';
import type { SchedulerEvent } from './events.ts';

export type Decision = AnyDecision<SchedulerEvent>;
export type SliceEvolvers = Partial<Evolvers<SchedulerEvent>>;
