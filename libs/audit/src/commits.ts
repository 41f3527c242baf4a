import { OnedoorError } from '@onedoor/contracts';
import { EVENTS, type Log, readCommit, readSubject, timeOfCommit } from '@onedoor/log';

const READ_TIMEOUT_MS = 15_000;

export interface StoredCommit {
  sequence: number;
  json: string;
}

/** The first commit that was stored at this time or later. The log has no holes, so it can be bisected. */
export async function sequenceAt(log: Log, timeMs: number, last: number): Promise<number> {
  let [low, high] = [1, last + 1];
  while (low < high) {
    const seq = Math.floor((low + high) / 2);
    // Not the time that NATS keeps, which an import or a compaction changes.
    const commit = await readCommit(log, { seq });
    if (commit && timeOfCommit(commit) >= timeMs) high = seq;
    else low = seq + 1;
  }
  return low;
}

/** Every service's commits from one sequence through another, the newest first. */
export async function readCommits(log: Log, from: number, through: number): Promise<StoredCommit[]> {
  const commits: StoredCommit[] = [];
  const start = { stream: EVENTS, subject: 'onedoor.events.*', afterSequence: from - 1 };
  for await (const commit of readSubject(log, start, AbortSignal.timeout(READ_TIMEOUT_MS))) {
    if (commit.sequence <= through) commits.push(commit);
    if (commit.sequence >= through) return commits.reverse();
  }
  throw new OnedoorError('log.unavailable', 'Cannot read the log from NATS. Try again.', { retryable: true });
}
