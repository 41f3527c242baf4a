import { setImmediate as nextTurn } from 'node:timers/promises';
import { createInbox } from '@nats-io/transport-node';
import {
  type Command,
  type CoordinatorCommand,
  messageOf,
  OnedoorError,
  type OutboxCommand,
  type Outcome,
  type ProvisionerCommand,
  type SchedulerCommand,
  type ServiceName,
} from '@onedoor/contracts';
import { activeTrace, endWith, startSpan } from '@onedoor/telemetry';
import { cleanJson } from './clean-json.ts';
import { FORMAT_VERSION } from './commit.ts';
import type { Log } from './connect.ts';
import { pack } from './payload.ts';
import { DISK_FULL, explainFault } from './storage-faults.ts';
import { commandSubject } from './streams.ts';

/** Inside Slack's 3 s, so that ingress can still answer 503. */
const STORE_DEADLINE_MS = 2500;
const MIN_PUBLISH_TIMEOUT_MS = 500;
const MAX_BATCH_COMMANDS = 500;
const MAX_BATCH_CHARACTERS = 256 * 1024;
const MAX_WAITING_COMMANDS = 20_000;
const FIRST_RESUBMIT_MS = 1000;
const MAX_RESUBMIT_MS = 8000;

export interface Bodies {
  coordinator: CoordinatorCommand;
  outbox: OutboxCommand;
  scheduler: SchedulerCommand;
  'channel-provisioner': ProvisionerCommand;
}

interface Waiting {
  json: string;
  sinceMs: number;
  resolve(): void;
  reject(error: unknown): void;
}

type Connection = Pick<Log, 'nats' | 'jetstream' | 'files' | 'isConnected'>;

/** Stores commands in order. NATS syncs every message, so all that gathers during one write shares the next. */
export class CommandWriter {
  /** The last write, if it failed; or the last that found the disk full. */
  lastFailure: { cause: string; atMs: number } | undefined;
  readonly #log: Connection;
  readonly #waiting = new Map<ServiceName, Waiting[]>();
  readonly #inbox = createInbox();
  readonly #submitted = new Map<string, (outcome: Outcome) => void>();
  #submissions = 0;

  constructor(log: Connection) {
    this.#log = log;
    log.nats.subscribe(`${this.#inbox}.*`, {
      callback: (error, message) => void (error || this.#submitted.get(message.subject)?.(message.json())),
    });
  }

  /** Resolves once the command is on disk. After a rejection it may be there all the same. */
  store<To extends ServiceName>(to: To, command: Command<Bodies[To]>): Promise<void> {
    const parent = startSpan && activeTrace();
    // A report with no key and no trace behind it is housekeeping, and starts none.
    const span =
      parent || command.key ? startSpan?.(`store ${command.body.type}`, { parent, kind: 'producer' }) : undefined;
    return endWith(span, this.#enqueue(to, span ? { ...command, trace: span.trace } : command));
  }

  #enqueue(to: ServiceName, command: Command): Promise<void> {
    return new Promise((resolve, reject) => {
      const entry = { json: cleanJson(JSON.stringify(command)), sinceMs: Date.now(), resolve, reject };
      const queue = this.#waiting.get(to);
      if (!queue) void this.#drain(to, [entry]);
      else if (queue.length < MAX_WAITING_COMMANDS) queue.push(entry);
      else reject(unavailable('too many commands are waiting'));
    });
  }

  /** Stores a command and waits for its outcome. It repeats the command while none comes, which its key makes safe. */
  submit<Result, To extends ServiceName = 'coordinator'>(
    to: To,
    command: Command<Bodies[To]> & { key: string },
    signal: AbortSignal,
  ): Promise<Outcome<Result>> {
    const replyTo = `${this.#inbox}.${this.#submissions++}`;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      let timer: NodeJS.Timeout;
      let failure: unknown;
      const send = (waitMs: number): void => {
        timer = setTimeout(send, waitMs, Math.min(2 * waitMs, MAX_RESUBMIT_MS));
        failure = undefined;
        this.store(to, { ...command, replyTo }).catch((error) => (failure = error));
      };
      const end = (): void => {
        clearTimeout(timer);
        this.#submitted.delete(replyTo);
        signal.removeEventListener('abort', giveUp);
      };
      const giveUp = (): void => {
        end();
        const message = `The ${to} has not answered yet. The request is stored, and takes effect once it does.`;
        reject(failure ?? new OnedoorError('log.no_outcome', message, { retryable: true }));
      };
      signal.addEventListener('abort', giveUp);
      this.#submitted.set(replyTo, (outcome) => {
        end();
        resolve(outcome as Outcome<Result>);
      });
      send(FIRST_RESUBMIT_MS);
    });
  }

  async #drain(to: ServiceName, queue: Waiting[]): Promise<void> {
    this.#waiting.set(to, queue);
    while (queue.length > 0) {
      await nextTurn();
      const batch = queue.splice(0, batchLength(queue));
      try {
        await this.#publish(to, batch);
        // On a full disk a small write can still succeed, which proves nothing.
        if (this.lastFailure?.cause !== DISK_FULL) this.lastFailure = undefined;
        for (const entry of batch) entry.resolve();
      } catch (cause) {
        this.lastFailure = { cause: explainFault(cause) ?? messageOf(cause), atMs: Date.now() };
        // Those behind fail too, or they would overtake these.
        const error = unavailable(this.lastFailure.cause);
        for (const entry of [...batch, ...queue.splice(0)]) entry.reject(error);
      }
    }
    this.#waiting.delete(to);
  }

  async #publish(to: ServiceName, batch: Waiting[]): Promise<void> {
    if (!this.#log.isConnected()) throw new Error('NATS is down');
    const json = `{"v":${FORMAT_VERSION},"commands":[${batch.map((entry) => entry.json)}]}`;
    const payload = await pack(this.#log.files, json);
    const timeout = Math.max(MIN_PUBLISH_TIMEOUT_MS, (batch[0]?.sinceMs ?? 0) + STORE_DEADLINE_MS - Date.now());
    await this.#log.jetstream.publish(commandSubject(to), payload, { timeout, retries: 1 });
  }
}

function batchLength(queue: Waiting[]): number {
  let characters = 0;
  const over = queue.findIndex((entry, index) => {
    characters += entry.json.length;
    return index > 0 && (index === MAX_BATCH_COMMANDS || characters > MAX_BATCH_CHARACTERS);
  });
  return over === -1 ? queue.length : over;
}

function unavailable(cause: string): OnedoorError {
  return new OnedoorError('log.unavailable', `Cannot store the request (${cause}). Try again.`, { retryable: true });
}
