import type { StreamConfig } from '@nats-io/jetstream';
import { OnedoorError, type ServiceName } from '@onedoor/contracts';
import type { Log } from '../connect.ts';
import { spilledTo } from '../payload.ts';
import { COMMANDS, commandSubject, EVENTS, FILES } from '../streams.ts';
import { EMPTY_BATCH } from '../trim.ts';
import { Appender } from './appender.ts';
import { commandsReadBy, unreadCommands } from './export.ts';
import { readLedger, writeLedger } from './ledger.ts';
import { lastSequence, readLog, readThrough } from './read-through.ts';
import { dropStream, REWRITE, type RewriteStage, stageOfRewrite } from './rewrite-marker.ts';

const COPY_PREFIX = 'rewrite.';

/**
 * Writes the log again without what is erased, keeping every commit's number. No service may be running. One whole
 * copy exists at every instant, so after a crash it is simply run again.
 */
export async function compact(log: Log, services: ServiceName[], onProgress: (share: number) => void): Promise<void> {
  if ((await stageOfRewrite(log.manager)) !== 'copied') await copyAside(log, (share) => onProgress(share / 2));
  const spilled = await copyBack(log, (share) => onProgress(0.5 + share / 2));

  for (const service of services) await dropReadCommands(log, service);
  for await (const { json } of unreadCommands(log, services)) spilled.add(spilledTo(json));
  for (const digest of await log.files.list('message')) if (!spilled.has(digest)) await log.files.delete(digest);
  await dropStrayChunks(log);
  await writeLedger(log, { type: 'log.compacted' });
  await log.manager.streams.delete(REWRITE);
}

async function copyAside(log: Log, onProgress: (share: number) => void): Promise<void> {
  const { streams } = log.manager;
  await dropStream(log.manager, REWRITE);
  const { config } = await streams.info(EVENTS);
  await streams.add({
    name: REWRITE,
    description: 'copying' satisfies RewriteStage,
    subjects: [`${COPY_PREFIX}>`],
    num_replicas: config.num_replicas,
    metadata: { original: JSON.stringify(config) },
  });
  try {
    const head = await lastSequence(log);
    const { strikes } = await readLedger(log);
    const appender = new Appender(log);
    for await (const { sequence, subject, json } of readLog(log, 0, head)) {
      await appender.add(COPY_PREFIX + subject, strikes.applyToJson(sequence, json), sequence);
      onProgress(sequence / head);
    }
    await appender.flush();
    if ((await lastSequence(log)) !== (await lastSequence(log, REWRITE))) {
      throw new OnedoorError('log.in_use', 'A service wrote to the log meanwhile. Stop every service, and try again.');
    }
  } catch (error) {
    // The log is untouched, so a lack of room must not keep the system from starting.
    await streams.delete(REWRITE).catch(() => {});
    throw error;
  }
  await streams.update(REWRITE, { description: 'copied' satisfies RewriteStage });
}

/** Gives the files that hold its oversized commits. */
async function copyBack(log: Log, onProgress: (share: number) => void): Promise<Set<string | undefined>> {
  const { config, state } = await log.manager.streams.info(REWRITE);
  await dropStream(log.manager, EVENTS);
  await log.manager.streams.add(JSON.parse(config.metadata?.original ?? '') as StreamConfig);
  const spilled = new Set<string | undefined>();
  const appender = new Appender(log);
  const from = { stream: REWRITE, subject: `${COPY_PREFIX}>`, afterSequence: 0 };
  for await (const { sequence, subject, json } of readThrough(log, from, state.last_seq)) {
    await appender.add(subject.slice(COPY_PREFIX.length), json, sequence);
    spilled.add(spilledTo(json));
    onProgress(sequence / state.last_seq);
  }
  await appender.flush();
  return spilled;
}

/** A purge past the end takes the whole subject, so an empty batch first puts the end beyond what was read. */
async function dropReadCommands(log: Log, service: ServiceName): Promise<void> {
  const position = await commandsReadBy(log, service);
  if (position === 0) return;
  const { seq } = await log.jetstream.publish(commandSubject(service), EMPTY_BATCH);
  if (seq > position) await log.manager.streams.purge(COMMANDS, { filter: commandSubject(service), seq: position + 1 });
}

/** A write that was cut short, or that lost a race with its twin, leaves chunks that no deletion finds. */
async function dropStrayChunks({ manager, files }: Log): Promise<void> {
  const [stream, prefix] = [`OBJ_${FILES}`, `$O.${FILES}.C.`];
  const { state } = await manager.streams.info(stream, { subjects_filter: `${prefix}>` });
  const inUse = new Set(await files.chunkIds());
  for (const filter of Object.keys(state.subjects ?? {}))
    if (!inUse.has(filter.slice(prefix.length))) await manager.streams.purge(stream, { filter });
}
