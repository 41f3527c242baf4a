import { OnedoorError } from '@onedoor/contracts';
import type { Log } from '../connect.ts';
import { EVENTS, eventSubject } from '../streams.ts';
import { readSubject, type StoredMessage } from '../subject-reader.ts';

const STALL_MS = 30_000;

/** Reads a subject through `head`, and fails rather than wait for ever on a server that is gone. */
export async function* readThrough(
  log: Log,
  from: { stream: string; subject: string; afterSequence: number },
  head: number,
): AsyncGenerator<StoredMessage> {
  if (from.afterSequence >= head) return;
  const aborter = new AbortController();
  let waiting = true;
  const watchdog = setTimeout(() => waiting && aborter.abort(), STALL_MS);
  try {
    for await (const message of readSubject(log, from, aborter.signal)) {
      waiting = false;
      if (message.sequence <= head) yield message;
      if (message.sequence >= head) return;
      waiting = true;
      watchdog.refresh();
    }
  } finally {
    clearTimeout(watchdog);
  }
  const message = `Cannot read ${from.stream} from NATS. Check that it runs, and try again.`;
  throw new OnedoorError('log.unavailable', message, { retryable: true });
}

export async function lastSequence(log: Log, stream: string = EVENTS): Promise<number> {
  return (await log.manager.streams.info(stream)).state.last_seq;
}

export function writerOf(subject: string): string {
  return subject.slice(subject.lastIndexOf('.') + 1);
}

/** Every writer's commits, in the log's order. */
export function readLog(log: Log, afterSequence: number, head: number): AsyncGenerator<StoredMessage> {
  return readThrough(log, { stream: EVENTS, subject: eventSubject('*'), afterSequence }, head);
}
