import type { Platforms, RunningService } from '@onedoor/contracts';
import { type Foundation, type Performer, startProcessor } from '@onedoor/log';
import { newPerformer } from './performer.ts';
import type { PresenceResult } from './presence.ts';
import { newPresencePerformer, type PresencePolicy } from './presence-performer.ts';
import type { PresenceEffect } from './presence-tables.ts';
import type { NameRules } from './reconcile.ts';
import type { Result } from './results.ts';
import { provisionerRules } from './rules.ts';
import { newSubscriptionPerformer } from './subscription-performer.ts';
import type { SubscriptionEffect, SubscriptionResult } from './subscriptions.ts';
import type { ReviewEffect, RoomEffect } from './tables.ts';

export function startProvisioner(
  foundation: Foundation,
  platforms: Platforms,
  nameRules: NameRules,
  policy: PresencePolicy,
  subscribing: string[],
): RunningService {
  const logger = foundation.logger.child({ service: 'channel-provisioner' });
  return startProcessor(
    foundation,
    provisionerRules(nameRules, subscribing),
    (): Performer<
      RoomEffect | ReviewEffect | PresenceEffect | SubscriptionEffect,
      Result | PresenceResult | SubscriptionResult
    > => {
      const forRooms = newPerformer(foundation.db, platforms, logger);
      const forPresence = newPresencePerformer({ ...foundation, logger }, platforms, policy);
      const forSubscriptions = newSubscriptionPerformer({ ...foundation, logger }, platforms, policy);
      return {
        start: (effect, context) =>
          effect.kind === 'room' || effect.kind === 'review'
            ? forRooms.start(effect, context)
            : effect.kind === 'subscription'
              ? forSubscriptions.start(effect, context)
              : forPresence.start(effect, context),
      };
    },
  );
}
