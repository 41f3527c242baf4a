import { Kvm } from '@nats-io/kv';
import type { ServiceName } from '@onedoor/contracts';
import { FORMAT_VERSION, lastSequenceOf, parseCommit, readCommit, withoutEvents } from '../commit.ts';
import type { Log } from '../connect.ts';
import { COMMANDS, commandSubject, eventSubject, SECRETS } from '../streams.ts';
import type { StoredMessage } from '../subject-reader.ts';
import { type Entry, writeArchive } from './archive.ts';
import { readLedger } from './ledger.ts';
import { lastSequence, readLog, readThrough, writerOf } from './read-through.ts';

export type Counts = Record<'commit' | 'commands' | 'file' | 'secret', number>;

/** Copies the record, without what is erased, while the system runs. */
export async function exportArchive(log: Log, services: ServiceName[], path: string): Promise<Counts> {
  const counts: Counts = { commit: 0, commands: 0, file: 0, secret: 0 };
  async function* counted(): AsyncGenerator<Entry> {
    for await (const entry of entriesOf(log, services)) {
      if (entry.kind in counts) counts[entry.kind as keyof Counts]++;
      yield entry;
    }
  }
  await writeArchive(path, counted());
  return counts;
}

export async function commandsReadBy(log: Log, service: ServiceName): Promise<number> {
  return (await readCommit(log, { last_by_subj: eventSubject(service) }))?.positions.commands ?? 0;
}

export async function* unreadCommands(log: Log, services: ServiceName[]): AsyncGenerator<StoredMessage> {
  for (const service of services) {
    const from = {
      stream: COMMANDS,
      subject: commandSubject(service),
      afterSequence: await commandsReadBy(log, service),
    };
    yield* readThrough(log, from, await lastSequenceOf(log, COMMANDS, from.subject));
  }
}

// The order makes it consistent. A command that is trimmed before it is copied is held by a commit, which is copied
// later; and whatever a commit or a command names was stored before it.
async function* entriesOf(log: Log, services: ServiceName[]): AsyncGenerator<Entry> {
  yield { kind: 'onedoor-archive', v: FORMAT_VERSION, exportedAtMs: Date.now() };
  for await (const message of unreadCommands(log, services)) yield { kind: 'commands', ...message };

  const head = await lastSequence(log);
  const { strikes, unapplied } = await readLedger(log);
  const read: Record<string, number> = {};
  for await (const { sequence, subject, json } of readLog(log, 0, head)) {
    const { positions } = parseCommit(sequence, withoutEvents(json));
    read[commandSubject(writerOf(subject) as ServiceName)] = positions.commands;
    yield { kind: 'commit', sequence, subject, json: strikes.applyToJson(sequence, json) };
  }
  yield { kind: 'positions', read, lastSequence: await lastSequence(log, COMMANDS) };

  const erased = new Set(unapplied?.files);
  for (const digest of await log.files.list('file')) {
    const bytes = erased.has(digest) ? undefined : await log.files.find(digest);
    if (bytes) yield { kind: 'file', bytes: bytes.toString('base64') };
  }

  const sealed = await new Kvm(log.nats).open(SECRETS);
  const keys: string[] = [];
  for await (const key of await sealed.keys()) keys.push(key);
  for (const key of keys) {
    const entry = await sealed.get(key);
    if (entry?.operation === 'PUT') yield { kind: 'secret', key, bytes: Buffer.from(entry.value).toString('base64') };
  }
}
