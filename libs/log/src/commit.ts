import { randomUUID } from 'node:crypto';
import { OnedoorError, type Recorded, type ServiceName } from '@onedoor/contracts';
import type { Log } from './connect.ts';
import { pack, unpack } from './payload.ts';
import { DISK_FULL, explainFault } from './storage-faults.ts';
import { EVENTS, eventSubject, type Writer } from './streams.ts';

export const FORMAT_VERSION = 1;
const APPEND_TIMEOUT_MS = 5000;

/** A place in one service's commits. */
export interface Position {
  sequence: number;
  counter: number;
}

/** How far a service has consumed its inputs. */
export interface Positions {
  commands: number;
  followed: Partial<Record<ServiceName, Position>>;
}

export interface CommitHeader {
  id: string;
  /** Counts the writer's commits from 1, so that a reader notices a hole. */
  counter: number;
  positions: Positions;
}

export interface Commit<Event = { type: string }> extends CommitHeader {
  sequence: number;
  events: Recorded<Event>[];
}

/** Sorts by time, so that ids made from it are inserted at the end of an index. */
export function newCommitId(): string {
  return Date.now().toString(36).padStart(9, '0') + randomUUID().slice(-10);
}

export function timeOfCommit({ id }: CommitHeader): number {
  return Number.parseInt(id.slice(0, 9), 36);
}

export function refuseNewerFormat(version: unknown, what: string): void {
  if (typeof version !== 'number' || version <= FORMAT_VERSION) return;
  const message = `${what} has format ${version}, and this Onedoor reads up to ${FORMAT_VERSION}. Upgrade Onedoor.`;
  throw new OnedoorError('log.newer_format', message);
}

export function parseCommit(sequence: number, json: string): Commit {
  const commit = JSON.parse(json);
  refuseNewerFormat(commit.v, `Commit ${sequence}`);
  commit.sequence = sequence;
  return commit;
}

/** The events are a commit's last field. */
export function withoutEvents(json: string): string {
  return `${json.slice(0, json.indexOf(',"events":['))},"events":[]}`;
}

export function requireNoHole(service: Writer, previous: Position, commit: Commit): void {
  if (commit.counter === previous.counter + 1) return;
  throw new OnedoorError(
    'log.hole',
    `The ${service}'s log has a hole: its commit ${commit.counter} follows its commit ${previous.counter}. Restore the EVENTS stream from a backup.`,
  );
}

/** Appends only if `afterSequence` is still the service's last commit. That is the fence against a stale writer. */
export async function appendCommit(
  log: Log,
  service: Writer,
  afterSequence: number,
  header: CommitHeader,
  eventsAsJson: string[],
): Promise<number> {
  const json = `${JSON.stringify({ v: FORMAT_VERSION, ...header }).slice(0, -1)},"events":[${eventsAsJson}]}`;
  // No Nats-Msg-Id: a repeated one bypasses the fence.
  const { seq } = await log.jetstream
    .publish(eventSubject(service), await pack(log.files, json), {
      expect: { lastSubjectSequence: afterSequence },
      timeout: APPEND_TIMEOUT_MS,
      retries: 1,
    })
    .catch((cause) => {
      throw explainFault(cause) === DISK_FULL ? new Error(DISK_FULL, { cause }) : cause;
    });
  return seq;
}

export async function readCommit(
  log: Log,
  which: { seq: number } | { last_by_subj: string },
): Promise<Commit | undefined> {
  const message = await log.manager.streams.getMessage(EVENTS, which);
  return message ? parseCommit(message.seq, await unpack(log.files, message.string())) : undefined;
}

export async function lastSequenceOf(log: Log, stream: string, subject: string): Promise<number> {
  return (await log.manager.streams.getMessage(stream, { last_by_subj: subject }))?.seq ?? 0;
}
