import type { RunningService } from '@onedoor/contracts';
import { type Foundation, startProcessor } from '@onedoor/log';
import { newPerformer } from './performer.ts';
import { coordinatorRules } from './rules.ts';

export function startCoordinator(foundation: Foundation): RunningService {
  return startProcessor(foundation, coordinatorRules, (term) => newPerformer(foundation, term));
}
