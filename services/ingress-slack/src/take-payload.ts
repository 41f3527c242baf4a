import { messageOf } from '@onedoor/contracts';
import type { Door, Log } from '@onedoor/log';
import { translatePayload } from '@onedoor/slack';

export interface Intake {
  log: Log;
  door: Door;
}

/** `answer` goes back with the acknowledgement. A payload with a `fault` must not be acknowledged. */
export type Taken = { answer?: object } | { fault: string };

/** The one way in for events, clicks and slash commands, over HTTP and Socket Mode. */
export async function takePayload({ log, door }: Intake, payload: unknown): Promise<Taken> {
  const closed = door.closedBecause();
  if (closed) return { fault: `Cannot store the event: ${closed}.` };
  try {
    const { to, command, answer } = translatePayload(payload, Date.now());
    await log.commands.store(to, command);
    return { answer };
  } catch (error) {
    return { fault: messageOf(error) };
  }
}
