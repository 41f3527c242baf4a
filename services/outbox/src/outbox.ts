import type { Platforms, RunningService } from '@onedoor/contracts';
import { type Foundation, startProcessor } from '@onedoor/log';
import type { Policy } from './deliveries.ts';
import { outboxRules } from './rules.ts';
import { newSender } from './sender.ts';

export function startOutbox(foundation: Foundation, platforms: Platforms, policy: Policy): RunningService {
  const logger = foundation.logger.child({ service: 'outbox' });
  return startProcessor(foundation, outboxRules(policy), () => newSender(platforms, logger));
}
