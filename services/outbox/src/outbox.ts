import type { Couriers, RunningService } from '@onedoor/contracts';
import { type Foundation, startProcessor } from '@onedoor/log';
import type { Policy } from './policy.ts';
import { outboxRules } from './rules.ts';
import { newSender } from './sender.ts';

export function startOutbox(foundation: Foundation, couriers: Couriers, policy: Policy): RunningService {
  const logger = foundation.logger.child({ service: 'outbox' });
  return startProcessor(foundation, outboxRules(policy), () => newSender(foundation.log, couriers, policy, logger));
}
