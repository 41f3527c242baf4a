import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { createInbox } from '@nats-io/transport-node';
import type { Health, RunningService } from '@onedoor/contracts';
import type { Log } from './connect.ts';

const SUBJECT = 'onedoor.services.roll-call';
const ANSWER_WAIT_MS = 40;
/** An answer that comes late serves the next call, so that a busy process does not seem to be gone. */
const REMEMBERED_MS = 8000;

export interface Replica extends Health {
  service: string;
  process: string;
  lagMs?: number;
}

/** Says how this process's services are, to whoever asks. Nothing is sent while nobody looks. */
export function answerRollCalls(log: Log, services: Map<string, RunningService>): void {
  const self = `${hostname()}:${process.pid}`;
  const report = async ([service, running]: [string, RunningService]): Promise<Replica> => ({
    ...running.health(),
    service,
    process: self,
    lagMs: await running.lagMs?.()?.catch(() => undefined),
  });
  log.nats.subscribe(SUBJECT, {
    callback(error, message) {
      if (error) return;
      Promise.all([...services].map(report))
        .then((replicas) => message.respond(JSON.stringify(replicas)))
        .catch(() => {});
    },
  });
}

/** Gives a function that asks every process how its services are. */
export function rollCaller(log: Log): () => Promise<Replica[]> {
  const reply = createInbox();
  const heard = new Map<string, { replica: Replica; atMs: number }>();
  log.nats.subscribe(reply, {
    callback(error, message) {
      if (error || message.data.length === 0) return;
      for (const replica of message.json<Replica[]>())
        heard.set(`${replica.service} ${replica.process}`, { replica, atMs: Date.now() });
    },
  });
  return async () => {
    const askedAtMs = Date.now();
    log.nats.publish(SUBJECT, '', { reply });
    for (const [key, { atMs }] of heard) if (askedAtMs - atMs > REMEMBERED_MS) heard.delete(key);
    do await sleep(ANSWER_WAIT_MS);
    while (heard.size === 0 && Date.now() - askedAtMs < 50 * ANSWER_WAIT_MS);
    return [...heard.values()].map(({ replica }) => replica);
  };
}
