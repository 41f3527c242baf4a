import { AckPolicy, DeliverPolicy } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { messageOf, OnedoorError } from '@onedoor/contracts';
import { EVENTS, type Log, readCommit, timeOfCommit, unpack } from '@onedoor/log';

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

/** Every service's commits from one sequence through another, the newest first. It fetches no more than those. */
export async function readCommits(log: Log, from: number, through: number): Promise<StoredCommit[]> {
  const info = await log.manager.consumers
    .add(EVENTS, {
      ...{ ack_policy: AckPolicy.None, deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: from },
      ...{ inactive_threshold: nanos(READ_TIMEOUT_MS), mem_storage: true, num_replicas: 1 },
    })
    .catch(unavailable);
  const wanted = { max_messages: through - from + 1, expires: READ_TIMEOUT_MS };
  const commits: StoredCommit[] = [];
  for await (const message of await log.jetstream.consumers.getConsumerFromInfo(info).fetch(wanted))
    commits.push({ sequence: message.seq, json: await unpack(log.files, message.string()) });
  if (commits.length < wanted.max_messages) unavailable('some commits did not come');
  return commits.reverse();
}

function unavailable(cause: unknown): never {
  const message = `Cannot read the log from NATS (${messageOf(cause)}). Try again.`;
  throw new OnedoorError('log.unavailable', message, { retryable: true, cause });
}
