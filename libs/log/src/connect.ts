import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JetStreamClient, type JetStreamManager, jetstream, jetstreamManager } from '@nats-io/jetstream';
import { Kvm } from '@nats-io/kv';
import { Objm } from '@nats-io/obj';
import { AuthorizationError, connect, type NatsConnection } from '@nats-io/transport-node';
import { isPermanent, messageOf, OnedoorError } from '@onedoor/contracts';
import type { Logger } from '@onedoor/telemetry';
import { CommandWriter } from './command-writer.ts';
import { Connections } from './connections.ts';
import { Files } from './files.ts';
import { type NatsFiles, natsOptions } from './nats-options.ts';
import { type RewriteStage, refuseHalfWritten } from './record/rewrite-marker.ts';
import { Secrets } from './secrets.ts';
import { CONNECTIONS, ensureStorage, explainStorageError, FILES, SECRETS, type Storage } from './streams.ts';

const RETRY_MS = 250;
const API_TIMEOUT_MS = 1000;
const REWRITE_TIMEOUT_MS = 120_000;
const CONNECT_TIMEOUT_MS = 5000;

export interface LogOptions {
  url: string;
  files?: NatsFiles;
  /** Without it nothing is created, so that a command at a terminal cannot size the streams. */
  storage?: Storage;
  /** For what writes the log anew, and so may find it missing or in one of these stages. */
  rewriting?: RewriteStage[];
  rootKey: string | undefined;
  logger: Logger;
  /** How long to keep trying at first. A service waits for ever; a command at a terminal does not. */
  patienceMs: number;
}

/** One process's connection to NATS, and everything that is stored there. */
export interface Log {
  nats: NatsConnection;
  jetstream: JetStreamClient;
  manager: JetStreamManager;
  files: Files;
  secrets: Secrets;
  connections: Connections;
  commands: CommandWriter;
  isConnected(): boolean;
  /** Emits `disconnect`. Whatever was on its way to us at that moment is lost. */
  link: EventEmitter<{ disconnect: [] }>;
  close(): Promise<void>;
}

export async function connectLog(options: LogOptions): Promise<Log> {
  const deadlineMs = Date.now() + options.patienceMs;
  for (let tries = 0; ; tries++) {
    let nats: NatsConnection | undefined;
    try {
      nats = await connectNats(options);
      return await openLog(nats, options);
    } catch (thrown) {
      await nats?.close();
      const error = explainStorageError(thrown);
      if (isPermanent(error)) throw error;
      const message = `Cannot reach NATS (${messageOf(error)}). Check NATS_URL, and that the server runs with JetStream.`;
      if (error instanceof AuthorizationError || Date.now() > deadlineMs)
        throw new OnedoorError('log.unreachable', message);
      if (tries === 0) options.logger.warn(message);
      await sleep(RETRY_MS);
    }
  }
}

function connectNats({ url, files = {} }: LogOptions): Promise<NatsConnection> {
  return connect({
    ...natsOptions(url, files),
    timeout: CONNECT_TIMEOUT_MS,
    maxReconnectAttempts: -1,
    reconnectTimeWait: RETRY_MS,
    pingInterval: 5000,
    noAsyncTraces: true,
  });
}

function requireSafeVersion(version: string): void {
  if (version.localeCompare('2.10.23', 'en', { numeric: true }) >= 0) return;
  const message = `NATS ${version} can lose acknowledged messages in a crash. Use 2.10.23 or later, with "sync_interval: always".`;
  throw new OnedoorError('log.old_server', message);
}

async function openLog(nats: NatsConnection, { storage, rewriting, rootKey, logger }: LogOptions): Promise<Log> {
  requireSafeVersion(nats.info?.version ?? '0');
  const manager = await jetstreamManager(nats, {
    timeout: rewriting ? REWRITE_TIMEOUT_MS : API_TIMEOUT_MS,
    checkAPI: false,
  });
  await refuseHalfWritten(manager, rewriting);
  if (storage) await ensureStorage(nats, storage);
  const bucket = await new Objm(nats).open(FILES, !rewriting);
  const sealed = await new Kvm(nats).open(SECRETS);

  const link: Log['link'] = new EventEmitter();
  link.setMaxListeners(0);
  let connected = true;
  void (async (): Promise<void> => {
    for await (const { type } of nats.status()) {
      if (type !== 'disconnect' && type !== 'reconnect') continue;
      connected = type === 'reconnect';
      if (connected) logger.info('Connected to NATS again');
      else {
        logger.warn('Lost the connection to NATS');
        link.emit('disconnect');
      }
    }
  })();

  const parts = {
    nats,
    jetstream: jetstream(nats, { timeout: API_TIMEOUT_MS }),
    files: new Files(bucket),
    isConnected: (): boolean => connected,
  };
  return {
    ...parts,
    manager,
    link,
    secrets: await Secrets.open(sealed, rootKey),
    connections: new Connections(await new Kvm(nats).open(CONNECTIONS)),
    commands: new CommandWriter(parts),
    close: () => nats.close(),
  };
}
