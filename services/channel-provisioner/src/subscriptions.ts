import { keyOn, type SubscriptionEvent, type SubscriptionLapse } from '@onedoor/contracts';
import type { Evolvers, Rows, Table } from '@onedoor/log';
import type { Decision } from './reconcile.ts';

/** Half of its life is left for renewing it through an outage. */
const RENEW_AFTER_SHARE = 0.5;
const MIN_RENEWAL_INTERVAL_MS = 1000;

interface Where {
  platform: string;
  room: string;
}

export interface SubscriptionRow extends Where {
  /** What is to be done now. Absent while it delivers. */
  task?: 'keep' | 'end';
  /** The platform's name for it. */
  name?: string;
  /** All that was said before this has been heard. */
  heardUntilMs: number;
  /** What was said since then must be read. */
  hasGap?: boolean;
  renewAtMs?: number;
  round: number;
}

export type SubscriptionEffect = { kind: 'subscription'; row: SubscriptionRow };
export interface SubscriptionResult extends SubscriptionEffect {
  kept?: { name: string; keptAtMs: number; expiresAtMs: number };
}

/** By platform and room: one for each room that we are in, where hearing it needs one. */
export const subscriptions: Table<SubscriptionRow, SubscriptionEffect> = {
  name: 'subscriptions',
  dueAtMs: (row) => row.renewAtMs,
  effect: (row) => row.task && { id: String(row.round), kind: 'subscription', row },
};

/** News of a lapse names only the subscription. */
export const subscriptionNames: Table<{ room: string }> = { name: 'subscription_names' };

function change(rows: Rows, { platform, room }: Where, changes: Partial<SubscriptionRow>): void {
  const old = rows.get(subscriptions, keyOn(platform, room)) ?? { platform, room, heardUntilMs: 0, round: 0 };
  const row = { ...old, renewAtMs: undefined, ...changes, round: old.round + 1 };
  if (old.name && old.name !== row.name) rows.delete(subscriptionNames, keyOn(platform, old.name));
  if (row.name && old.name !== row.name) rows.put(subscriptionNames, keyOn(platform, row.name), { room });
  rows.put(subscriptions, keyOn(platform, room), row);
}

export const subscriptionEvolvers: Evolvers<SubscriptionEvent> = {
  'subscription.wanted': (event, rows) =>
    change(rows, event, { task: 'keep', heardUntilMs: event.sinceMs, hasGap: true }),
  'subscription.kept': ({ name, keptAtMs, renewAtMs, ...where }, rows) =>
    change(rows, where, { task: undefined, hasGap: undefined, name, heardUntilMs: keptAtMs, renewAtMs }),
  'subscription.due': (event, rows) => change(rows, event, { task: 'keep', ...(event.lapsed && { hasGap: true }) }),
  'subscription.unwanted': (event, rows) => change(rows, event, { task: 'end' }),
  'subscription.ended'(event, rows) {
    change(rows, event, { name: undefined });
    rows.delete(subscriptions, keyOn(event.platform, event.room));
  },
};

/** Holds a subscription for as long as we are in the room. Nothing from before we joined is ever read. */
export function followListing(
  { platform, room, joined, happenedAtMs }: Where & { joined: boolean; happenedAtMs: number },
  decision: Decision,
): void {
  if (!decision.subscribing.includes(platform)) return;
  const row = decision.get(subscriptions, keyOn(platform, room));
  const isWanted = row !== undefined && row.task !== 'end';
  if (joined && !isWanted)
    decision.emit({ type: 'subscription.wanted', platform, room, sinceMs: happenedAtMs || decision.nowMs });
  if (!joined && isWanted) decision.emit({ type: 'subscription.unwanted', platform, room });
}

export function takeLapse({ platform, name }: SubscriptionLapse, decision: Decision): void {
  const room = decision.get(subscriptionNames, keyOn(platform, name))?.room;
  if (room && decision.need(subscriptions, keyOn(platform, room)).task !== 'end')
    decision.emit({ type: 'subscription.due', platform, room, lapsed: true });
}

export function renewSubscription(key: string, decision: Decision): void {
  const { platform, room, renewAtMs } = decision.get(subscriptions, key) ?? {};
  if (platform && room && renewAtMs !== undefined)
    decision.emit({ type: 'subscription.due', platform, room, lapsed: false });
}

export function takeSubscriptionResult({ row, kept }: SubscriptionResult, decision: Decision): void {
  const { platform, room, round } = row;
  if (decision.get(subscriptions, keyOn(platform, room))?.round !== round) return;
  if (kept) {
    const { name, keptAtMs, expiresAtMs } = kept;
    const waitMs = Math.max(Math.round((expiresAtMs - keptAtMs) * RENEW_AFTER_SHARE), MIN_RENEWAL_INTERVAL_MS);
    decision.emit({ type: 'subscription.kept', platform, room, name, keptAtMs, renewAtMs: keptAtMs + waitMs });
  } else decision.emit({ type: 'subscription.ended', platform, room });
}
