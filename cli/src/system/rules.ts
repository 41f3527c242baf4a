import { provisionerRules } from '@onedoor/channel-provisioner';
import type { ServiceName } from '@onedoor/contracts';
import { coordinatorRules } from '@onedoor/coordinator';
import type { Rules } from '@onedoor/log';
import { outboxRules } from '@onedoor/outbox';
import { schedulerRules } from '@onedoor/scheduler';

// A policy is for deciding, which nothing that reads the record does.
const BY_NAME: Record<ServiceName, Rules> = {
  coordinator: coordinatorRules,
  scheduler: schedulerRules,
  outbox: outboxRules({} as never),
  'channel-provisioner': provisionerRules({}),
};

/** Of every service that writes to the log. */
export const RULES = Object.values(BY_NAME);
export const WRITERS = RULES.map(({ name }) => name);
