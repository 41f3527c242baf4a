import { z } from 'zod';
import { event } from './event.ts';
import { Id, TimeMs } from './values.ts';

// Some platforms tell us all that is said in a room only while we hold a subscription to it.

const at = { platform: Id, room: Id };

/** The platform says that it has suspended or ended this subscription. */
export const SubscriptionLapse = z.object({ type: z.literal('subscription.lapse'), platform: Id, name: Id });
export type SubscriptionLapse = z.infer<typeof SubscriptionLapse>;

export const SUBSCRIPTION_EVENTS = [
  event('subscription.wanted', { ...at, sinceMs: TimeMs }),
  event('subscription.kept', { ...at, name: Id, keptAtMs: TimeMs, renewAtMs: TimeMs }),
  event('subscription.due', { ...at, lapsed: z.boolean() }),
  event('subscription.unwanted', at),
  event('subscription.ended', at),
] as const;
export type SubscriptionEvent = z.infer<(typeof SUBSCRIPTION_EVENTS)[number]>;

export interface Subscriptions {
  /** Creates, renews or revives it. `isNew` if it was not delivering. Throws, with the fix, when it cannot. */
  keep(room: string, signal: AbortSignal): Promise<{ name: string; expiresAtMs: number; isNew: boolean }>;
  end(name: string, signal: AbortSignal): Promise<void>;
}
