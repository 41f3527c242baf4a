import type { RunningService } from '@onedoor/contracts';
import { connectEmail, EMAIL } from '@onedoor/email';
import { startOutbox } from '@onedoor/outbox';
import { POST_LIMITS } from './platforms.ts';
import type { Setting } from './setting.ts';

export function startOutboxWithEmail(setting: Setting): RunningService {
  const { config, platforms, logger } = setting;
  const { courier, mailing } = connectEmail(config().environment, logger.child({ service: 'outbox' }));
  return startOutbox(setting, (name, workspace) => (name === EMAIL ? courier : platforms(name, workspace)), {
    maxAgeMs: () => config().delivery.maxAge,
    previewsPerMinute: () => config().delivery.previewsPerMinute,
    limits: POST_LIMITS,
    mailing,
  });
}
