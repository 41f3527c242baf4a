import { Kvm } from '@nats-io/kv';
import { OnedoorError } from '@onedoor/contracts';
import { parseCommit, readCommit, withoutEvents } from '../commit.ts';
import type { Log } from '../connect.ts';
import { PROOF, requireRootKey } from '../secrets.ts';
import { COMMANDS, CONNECTIONS, EVENTS, ensureStorage, FILES, SECRETS, type Storage } from '../streams.ts';
import { Appender } from './appender.ts';
import { readArchive } from './archive.ts';
import { type LedgerEvent, writeLedger } from './ledger.ts';
import { dropStream, findStream, REWRITE, type RewriteStage, stageOfRewrite } from './rewrite-marker.ts';

const STREAMS = [EVENTS, COMMANDS, `OBJ_${FILES}`, `KV_${SECRETS}`, `KV_${CONNECTIONS}`];

export interface CheckedArchive {
  path: string;
  exportedAtMs: number;
  commits: number;
  read: Record<string, number>;
  lastCommandSequence: number;
  /** Nothing in it is sealed and no root key was given, so the restored system may have a new one. */
  takesNewKey: boolean;
}

/** Reads all of an archive, and refuses one that is damaged, newer, or sealed with another key. */
export async function checkArchive(path: string, rootKey: string | undefined): Promise<CheckedArchive> {
  const found = { path, exportedAtMs: 0, commits: 0, read: {}, lastCommandSequence: 0 };
  let proof: string | undefined;
  let sealed = false;
  for await (const entry of readArchive(path)) {
    if (entry.kind === 'onedoor-archive') found.exportedAtMs = entry.exportedAtMs;
    else if (entry.kind === 'commit') found.commits = parseCommit(entry.sequence, withoutEvents(entry.json)).sequence;
    else if (entry.kind === 'positions') [found.read, found.lastCommandSequence] = [entry.read, entry.lastSequence];
    else if (entry.kind === 'secret' && entry.key === PROOF) proof = Buffer.from(entry.bytes, 'base64').toString();
    else if (entry.kind === 'secret') sealed = true;
  }
  if (rootKey === undefined && sealed) {
    const message = `${path} holds sealed secrets. Set ONEDOOR_SECRET to the root key of the system that it came from: "onedoor up" keeps it in the file "secret" of its data folder.`;
    throw new OnedoorError('secrets.no_root_key', message);
  }
  if (rootKey !== undefined && proof !== undefined) requireRootKey(rootKey, proof);
  return { ...found, takesNewKey: rootKey === undefined };
}

/** Restores into a NATS that has no log. If it is interrupted, nothing starts on half a log, and it can be run again. */
export async function importArchive(
  log: Log,
  archive: CheckedArchive,
  storage: Storage,
  onProgress: (share: number) => void,
): Promise<void> {
  const { manager, nats } = log;
  if (!(await stageOfRewrite(manager))) {
    if (await isJustRestored(log, archive)) return;
    await requireNoLog(log);
    const description: RewriteStage = 'importing';
    await manager.streams.add({ name: REWRITE, description, max_bytes: 1024, num_replicas: storage.replicas });
  }
  for (const name of STREAMS) await dropStream(manager, name);
  // Past every position that a commit holds, or the unread commands would be skipped.
  await ensureStorage(nats, storage, archive.lastCommandSequence + 1);

  const sealed = await new Kvm(nats).open(SECRETS);
  const appender = new Appender(log);
  for await (const entry of readArchive(archive.path)) {
    if (entry.kind === 'commands' && entry.sequence > (archive.read[entry.subject] ?? 0)) {
      await appender.add(entry.subject, entry.json);
    } else if (entry.kind === 'commit') {
      await appender.add(entry.subject, entry.json, entry.sequence);
      onProgress(entry.sequence / archive.commits);
    } else if (entry.kind === 'file') await log.files.put(Buffer.from(entry.bytes, 'base64'));
    else if (entry.kind === 'secret' && !archive.takesNewKey)
      await sealed.put(entry.key, Buffer.from(entry.bytes, 'base64'));
  }
  await appender.flush();
  await writeLedger(log, { type: 'system.restored', exportedAtMs: archive.exportedAtMs });
  await manager.streams.delete(REWRITE);
}

async function isJustRestored(log: Log, { exportedAtMs, commits }: CheckedArchive): Promise<boolean> {
  if ((await findStream(log.manager, EVENTS))?.state.last_seq !== commits + 1) return false;
  const [event] = ((await readCommit(log, { seq: commits + 1 }))?.events ?? []) as LedgerEvent[];
  return event?.type === 'system.restored' && event.exportedAtMs === exportedAtMs;
}

async function requireNoLog({ manager }: Log): Promise<void> {
  for (const name of STREAMS) {
    if (!(await findStream(manager, name))) continue;
    const message = `This NATS has been used by Onedoor already (it has the stream ${name}). Import into a new data folder or an empty NATS account, before any service starts there.`;
    throw new OnedoorError('archive.not_empty', message);
  }
}
