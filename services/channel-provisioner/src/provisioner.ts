import type { Platforms, RunningService } from '@onedoor/contracts';
import { type Foundation, startProcessor } from '@onedoor/log';
import { newPerformer } from './performer.ts';
import type { NameRules } from './reconcile.ts';
import { provisionerRules } from './rules.ts';

export function startProvisioner(foundation: Foundation, platforms: Platforms, nameRules: NameRules): RunningService {
  const logger = foundation.logger.child({ service: 'channel-provisioner' });
  return startProcessor(foundation, provisionerRules(nameRules), () => newPerformer(foundation.db, platforms, logger));
}
