import type { ServiceName } from '@onedoor/contracts';
import { FORMAT_VERSION } from './commit.ts';
import type { Log } from './connect.ts';
import { COMMANDS, commandSubject } from './streams.ts';

export const EMPTY_BATCH = JSON.stringify({ v: FORMAT_VERSION, commands: [] });

/**
 * Drops a service's commands before `position`. A purge at 0, at 1 or past the end takes the whole subject, with
 * whatever has just arrived, so the message at `position` stays. An empty batch behind it lets the next trim take it.
 */
export async function trimCommands(log: Log, service: ServiceName, position: number): Promise<void> {
  const subject = commandSubject(service);
  try {
    if (position > 1) await log.manager.streams.purge(COMMANDS, { filter: subject, seq: position });
    const last = await log.manager.streams.getMessage(COMMANDS, { last_by_subj: subject });
    if (last && last.string() !== EMPTY_BATCH) await log.jetstream.publish(subject, EMPTY_BATCH);
  } catch {
    // The next trim does this one's work, and a full stream must not stop the service that empties it.
  }
}
