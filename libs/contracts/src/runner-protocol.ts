import type { RunRow } from './coordinator-rows.ts';

// What the coordinator and the runners tell each other over plain NATS. None of it is stored.

export const HEARTBEAT_INTERVAL_MS = 500;

export const runnerSubjects = {
  heartbeats: 'onedoor.runners.heartbeat',
  rollCall: 'onedoor.runners.roll-call',
  identify: 'onedoor.runners.identify',
  orders: (runnerId: string): string => `onedoor.runners.orders.${runnerId}`,
  preview: (runId: string): string => `onedoor.previews.${runId}`,
  /** Publish a run's id here after subscribing to its preview, and its runner starts again from offset 0. */
  repeatPreview: 'onedoor.runners.repeat-preview',
};

export interface Heartbeat {
  runnerId: string;
  capacity: number;
  attempts: string[];
}

export interface Offer {
  run: RunRow;
  /** The commit that started the attempt. Tables that have reached it hold all that the attempt needs. */
  position: number;
}

export interface Orders {
  /** The sequence of the leader's takeover, by which a runner knows to ignore a deposed one. */
  term: number;
  offers?: Offer[];
  drop?: string[];
}

export function idOfAttempt({ runId, attempt }: { runId: string; attempt: number }): string {
  return `${runId}/${attempt}`;
}

export interface IdentityQuestion {
  platform: string;
  workspace?: string;
  id: string;
}

/** `known` is false when the platform could not be asked. A person whom it does not have is known, with no name. */
export type IdentityAnswer = { known: false } | { known: true; name?: string; email?: string };
