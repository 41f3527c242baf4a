import { setTimeout as sleep } from 'node:timers/promises';
import { AckPolicy, type ConsumerMessages, DeliverPolicy } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { lastSequenceOf } from './commit.ts';
import type { Log } from './connect.ts';
import { unpack } from './payload.ts';

/** A consumer on another server of a cluster can die unseen. On a lone server it dies with the connection. */
const HEARTBEAT_MS = { cluster: 500, lone: 10_000 };
const RETRY_MS = 200;
const PREFETCHED_MESSAGES = 32;
const ABANDONED_AFTER_MS = 10_000;
const HEARTBEATS_PER_LOOK = 4;

export interface StoredMessage {
  sequence: number;
  subject: string;
  json: string;
}

/**
 * Yields a subject's messages in order, each once, until the signal ends it. The client's own ordered consumer can
 * stall for a minute after a server is killed, so on silence, an error, a gap or a lost connection this makes a new one.
 */
export async function* readSubject(
  log: Log,
  from: { stream: string; subject: string; afterSequence: number },
  signal: AbortSignal,
): AsyncGenerator<StoredMessage> {
  let position = from.afterSequence;
  while (!signal.aborted && !log.nats.isClosed()) {
    let messages: ConsumerMessages | undefined;
    const stop = (): void => messages?.stop();
    signal.addEventListener('abort', stop);
    log.link.on('disconnect', stop);
    try {
      messages = await consume(log, from.stream, from.subject, position);
      if (signal.aborted) return;
      let deliveries = 0;
      for await (const message of messages) {
        const { deliverySequence, streamSequence } = message.info;
        if (deliverySequence !== ++deliveries || signal.aborted) break;
        // A consumer on a replica that lags is moved back to that replica's end, and so repeats what was read.
        if (streamSequence <= position) continue;
        const json = await unpack(log.files, message.string());
        position = streamSequence;
        yield { sequence: position, subject: message.subject, json };
      }
    } catch {
      await sleep(RETRY_MS);
    } finally {
      signal.removeEventListener('abort', stop);
      log.link.off('disconnect', stop);
      stop();
    }
  }
}

async function consume(log: Log, stream: string, subject: string, afterSequence: number): Promise<ConsumerMessages> {
  if (!log.isConnected()) throw new Error('NATS is down');
  const info = await log.manager.consumers.add(stream, {
    filter_subject: subject,
    ack_policy: AckPolicy.None,
    deliver_policy: DeliverPolicy.StartSequence,
    opt_start_seq: afterSequence + 1,
    inactive_threshold: nanos(ABANDONED_AFTER_MS),
    mem_storage: true,
    num_replicas: 1,
  });
  const inCluster = log.nats.info?.cluster !== undefined;
  const heartbeatMs = inCluster ? HEARTBEAT_MS.cluster : HEARTBEAT_MS.lone;
  const messages = await log.jetstream.consumers
    .getConsumerFromInfo(info)
    .consume({ max_messages: PREFETCHED_MESSAGES, idle_heartbeat: heartbeatMs, abort_on_missing_resource: true });
  void stopWhenStalled(messages, inCluster ? () => lastSequenceOf(log, stream, subject) : undefined);
  return messages;
}

/**
 * In a cluster a consumer reads the copy of any one replica, and sends heartbeats even if that replica has stopped
 * following. So while nothing arrives, its place is compared with the head, which only the stream's leader gives.
 */
async function stopWhenStalled(messages: ConsumerMessages, askHead?: () => Promise<number>): Promise<void> {
  let heartbeats = 0;
  let head = 0;
  for await (const status of messages.status()) {
    if (status.type === 'heartbeats_missed' || status.type === 'no_responders') messages.stop();
    if (status.type !== 'heartbeat' || !askHead) continue;
    if (status.lastStreamSequence < head) messages.stop();
    else if (heartbeats++ % HEARTBEATS_PER_LOOK === 0) {
      // Not awaited, since an election can keep the answer back, and missed heartbeats must still be heard.
      askHead().then(
        (sequence) => (head = sequence),
        () => {},
      );
    }
  }
}
