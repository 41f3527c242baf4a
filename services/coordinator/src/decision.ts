import type { CoordinatorEvent } from '@onedoor/contracts';
import type { Decision as AnyDecision, Evolvers } from '@onedoor/log';

export type Decision = AnyDecision<CoordinatorEvent>;
export type SliceEvolvers = Partial<Evolvers<CoordinatorEvent>>;
