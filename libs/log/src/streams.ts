import {
  DiscardPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamManager,
  jetstreamManager,
  RetentionPolicy,
  StorageType,
  type StreamConfig,
} from '@nats-io/jetstream';
import { Kvm } from '@nats-io/kv';
import { Objm } from '@nats-io/obj';
import type { NatsConnection } from '@nats-io/transport-node';
import { OnedoorError, type ServiceName } from '@onedoor/contracts';

export const COMMANDS = 'COMMANDS';
export const EVENTS = 'EVENTS';
export const FILES = 'FILES';
export const SECRETS = 'SECRETS';
export const CONNECTIONS = 'CONNECTIONS';
/** The streams that grow. */
export const STREAMS = [COMMANDS, EVENTS, `OBJ_${FILES}`];
const CONNECTIONS_BYTES = 16 * 1024;
const INSUFFICIENT_STORAGE = 10047;
const REPLICAS_WITHOUT_CLUSTER = 10074;

export type Writer = ServiceName | 'ledger';

export const commandSubject = (service: ServiceName): string => `onedoor.commands.${service}`;
export const eventSubject = (service: Writer | '*'): string => `onedoor.events.${service}`;

export interface Storage {
  sizeBytes: number;
  replicas: number;
}

/** How the configured size is shared out. */
const SHARES = { commands: 0.1, events: 0.6, files: 0.29, secrets: 0.01 };

function hasApiCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof JetStreamApiError && codes.includes(error.code);
}

export async function ensureStorage(nats: NatsConnection, storage: Storage, firstCommand?: number): Promise<void> {
  const manager = await jetstreamManager(nats);
  await ensureStreams(manager, storage, firstCommand);
  const { replicas } = storage;
  await new Kvm(nats).create(SECRETS, { replicas, max_bytes: shareOf(storage, 'secrets') });
  await new Kvm(nats).create(CONNECTIONS, { replicas, max_bytes: CONNECTIONS_BYTES });
  const files = await new Objm(nats).create(FILES, { replicas, max_bytes: shareOf(storage, 'files') });
  await growStream(manager, (await files.status()).streamInfo.config, shareOf(storage, 'files'));
  for (const name of [...STREAMS, `KV_${SECRETS}`, `KV_${CONNECTIONS}`]) {
    const { config } = await manager.streams.info(name);
    if (config.num_replicas < replicas) await manager.streams.update(name, { num_replicas: replicas });
  }
}

async function ensureStreams(manager: JetStreamManager, storage: Storage, firstCommand?: number): Promise<void> {
  const common = { storage: StorageType.File, discard: DiscardPolicy.New, num_replicas: storage.replicas };
  const streams = [
    {
      name: COMMANDS,
      subjects: ['onedoor.commands.*'],
      max_bytes: shareOf(storage, 'commands'),
      first_seq: firstCommand,
    },
    {
      name: EVENTS,
      subjects: ['onedoor.events.*'],
      max_bytes: shareOf(storage, 'events'),
      deny_delete: true,
      deny_purge: true,
    },
  ];
  for (const wanted of streams) {
    const { config } = await manager.streams.info(wanted.name).catch((error) => {
      if (!hasApiCode(error, JetStreamApiCodes.StreamNotFound)) throw error;
      return manager.streams.add({ ...common, ...wanted });
    });
    refuseDiscarding(config);
    await growStream(manager, config, wanted.max_bytes);
  }
}

function shareOf(storage: Storage, share: keyof typeof SHARES): number {
  return Math.floor(storage.sizeBytes * SHARES[share]);
}

/** A stream only ever grows, so that a process with an older config cannot shrink it. */
async function growStream(manager: JetStreamManager, config: StreamConfig, maxBytes: number): Promise<void> {
  if (config.max_bytes > 0 && config.max_bytes < maxBytes) {
    await manager.streams.update(config.name, { max_bytes: maxBytes });
  }
}

function refuseDiscarding(config: StreamConfig): void {
  const keepsAll =
    config.discard === DiscardPolicy.New &&
    config.retention === RetentionPolicy.Limits &&
    config.storage === StorageType.File &&
    config.max_age === 0 &&
    config.max_msgs <= 0 &&
    config.max_msgs_per_subject <= 0;
  if (keepsAll) return;
  throw new OnedoorError(
    'log.stream_discards',
    `The stream ${config.name} has limits that discard messages. Give it file storage, limits retention and "discard: new", with no limit on age or on the number of messages.`,
  );
}

export function explainStorageError(error: unknown): unknown {
  if (hasApiCode(error, REPLICAS_WITHOUT_CLUSTER)) {
    const message =
      'storage.replicas is above 1, and this NATS server is not in a cluster. Set it to 1, or name a cluster.';
    return new OnedoorError('log.no_cluster', message, { cause: error });
  }
  if (!hasApiCode(error, INSUFFICIENT_STORAGE)) return error;
  const message =
    "NATS has less storage than Onedoor reserves. Lower storage.size, or raise the server's max_file_store.";
  return new OnedoorError('log.insufficient_storage', message, { cause: error });
}
