import type { Scope } from '../scope.ts';
import type { Driver } from '../slack/driver.ts';

/** Every system but Onedoor is the file of the same name in bench/peers. */
export const SYSTEMS = {
  onedoor: { title: 'Onedoor', usesRedis: false },
  'bolt-bullmq': { title: 'Bolt + BullMQ', usesRedis: true },
  'chat-sdk': { title: 'Chat SDK on Redis', usesRedis: true },
  bolt: { title: 'Bolt, nothing stored', usesRedis: false },
  relay: { title: "a bare relay (the driver's ceiling)", usesRedis: false },
} as const;

export type SystemName = keyof typeof SYSTEMS;
export const SYSTEM_NAMES = Object.keys(SYSTEMS) as SystemName[];

export interface System {
  name: SystemName;
  slack: Driver;
}

export interface Place {
  scope: Scope;
  /** An empty folder of the system's own. */
  dir: string;
}
