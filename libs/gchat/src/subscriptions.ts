import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, type Subscriptions } from '@onedoor/contracts';
import { hasStatus, needsApproval, patiently, unless } from './faults.ts';
import type { Google, WorkspaceEvents } from './google.ts';
import { timeMsOf } from './wire.ts';

type Subscription = WorkspaceEvents.Schema$Subscription;
type Operation = WorkspaceEvents.Schema$Operation;

export const HEARING_SCOPE = 'chat.app.messages.readonly';
const CREATED = 'google.workspace.chat.message.v1.created';
const LONGEST_LIFE_MS = 4 * 3600_000;
const POLL_INTERVAL_MS = 250;
const MAX_POLLS = 120;

/** Batches of that event come with it, unasked. */
export function subscriptionTo(space: string, pubsubTopic: string): Subscription {
  return {
    targetResource: `//chat.googleapis.com/${space}`,
    eventTypes: [CREATED],
    notificationEndpoint: { pubsubTopic },
    payloadOptions: { includeResource: true },
  };
}

export function hearingFault(error: unknown, topic: string): string {
  const grant = `${topic} must exist, and chat-api-push@system.gserviceaccount.com must be a Pub/Sub Publisher on it.`;
  if (!hasStatus(error, 400, 403, 404)) return messageOf(error);
  return `${messageOf(error)} ${hasStatus(error, 403) ? `${needsApproval(HEARING_SCOPE)} Also, ` : ''}${grant}`;
}

export function createSubscriptions(google: Google, topic: string): Subscriptions {
  async function finish(call: () => Promise<{ data: Operation }>, signal: AbortSignal): Promise<Subscription> {
    const { operations } = await google.events(HEARING_SCOPE);
    let operation = await patiently(call, signal);
    const name = operation.name ?? '';
    for (let polls = 0; !operation.done; polls++) {
      if (polls === MAX_POLLS) throw new Error('Google has not finished with the subscription.');
      await sleep(POLL_INTERVAL_MS, undefined, { signal });
      operation = await patiently(() => operations.get({ name }), signal);
    }
    if (operation.error) throw new Error(`Google refused the subscription (${operation.error.message}).`);
    return operation.response ?? {};
  }

  const end: Subscriptions['end'] = async (name, signal) => {
    const { subscriptions } = await google.events('chat.bot');
    await patiently(() => subscriptions.delete({ name }), signal).catch(unless(403, 404));
  };

  /** Asks Google what there is each time, so that a crash or an expiry at any point is mended. */
  async function keep(space: string, signal: AbortSignal): Promise<{ kept: Subscription; isNew: boolean }> {
    const { subscriptions } = await google.events(HEARING_SCOPE);
    const requestBody = subscriptionTo(space, topic);
    const filter = `event_types:"${CREATED}" AND target_resource="${requestBody.targetResource}"`;
    const [old] = (await patiently(() => subscriptions.list({ filter }), signal)).subscriptions ?? [];
    const name = old?.name;
    if (!name || old.notificationEndpoint?.pubsubTopic !== topic || old.state === 'DELETED') {
      if (name) await end(name, signal);
      return { kept: await finish(() => subscriptions.create({ requestBody }), signal), isNew: true };
    }
    const isNew = old.state === 'SUSPENDED';
    if (isNew) await finish(() => subscriptions.reactivate({ name, requestBody: {} }), signal);
    // Zero asks for the longest life.
    const renewal = { name, updateMask: 'ttl', requestBody: { ttl: '0s' } };
    return { kept: await finish(() => subscriptions.patch(renewal), signal), isNew };
  }

  return {
    end,
    async keep(space, signal) {
      const { kept, isNew } = await keep(space, signal).catch((error) => {
        throw new Error(hearingFault(error, topic));
      });
      if (!kept.name) throw new Error('Google did not name the subscription.');
      return { name: kept.name, expiresAtMs: timeMsOf(kept.expireTime ?? '', Date.now() + LONGEST_LIFE_MS), isNew };
    },
  };
}
