import { messageOf } from '@onedoor/contracts';

export const DISK_FULL = "NATS's disk is full; make room, then restart NATS";

/** The client gives some of these as errors with a code, and others with words alone. */
const EXPLANATIONS: [RegExp, string][] = [
  [/maximum bytes exceeded/i, 'unread commands fill their stream; start the services, or raise storage.size'],
  [/no space left|insufficient (storage )?resources/i, DISK_FULL],
  [
    /jetstream (is )?not enabled/i,
    'JetStream is off; unless NATS is electing a leader, its disk is full or failing, so make room and restart it',
  ],
];

/** Why NATS cannot store, with the fix, where that can be told. */
export function explainFault(error: unknown): string | undefined {
  return EXPLANATIONS.find(([pattern]) => pattern.test(messageOf(error)))?.[1];
}
