import type { ServiceName } from '@onedoor/contracts';
import type { Positions } from './commit.ts';
import type { Log } from './connect.ts';
import { COMMANDS, commandSubject, EVENTS, eventSubject } from './streams.ts';

/** How long the oldest input that a service has not taken yet has waited. */
export async function lagMsOf(log: Log, service: ServiceName, { commands, followed }: Positions): Promise<number> {
  const waitedMs = async (stream: string, subject: string, afterSequence: number): Promise<number> => {
    const query = { seq: afterSequence + 1, next_by_subj: subject };
    const next = await log.manager.streams.getMessage(stream, query);
    return next ? Date.now() - next.time.getTime() : 0;
  };
  const waits = Object.entries(followed).map(([name, { sequence }]) =>
    waitedMs(EVENTS, eventSubject(name as ServiceName), sequence),
  );
  return Math.max(0, ...(await Promise.all([waitedMs(COMMANDS, commandSubject(service), commands), ...waits])));
}
