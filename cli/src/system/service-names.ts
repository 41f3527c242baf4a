/** In the order in which they stop: each hands its last work to the next, and the door stays open throughout. */
export const SERVICE_NAMES = [
  'runner',
  'coordinator',
  'scheduler',
  'channel-provisioner',
  'outbox',
  'ingress-slack',
  'ingress-gchat',
  'web',
] as const;
export type Service = (typeof SERVICE_NAMES)[number];

export const DEFAULT_PORT = 4400;
export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_DATA_DIR = '.onedoor';
