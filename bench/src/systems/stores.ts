import { jetstreamManager } from '@nats-io/jetstream';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import pg from 'pg';
import { untilCounted } from '../until.ts';
import type { Onedoor } from './onedoor.ts';

export async function withDatabase<Result>(
  onedoor: Onedoor,
  work: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  const client = new pg.Client((await onedoor.stores()).databaseUrl);
  await client.connect();
  return work(client).finally(() => client.end());
}

export async function queryNumber(onedoor: Onedoor, text: string): Promise<number> {
  const { rows } = await withDatabase(onedoor, (client) => client.query({ text, rowMode: 'array' }));
  return Number(rows[0]?.[0]);
}

/** `rows` is a table, with any condition. */
export function untilRows(onedoor: Onedoor, count: number, rows: string): Promise<void> {
  return untilCounted(count, rows, () => queryNumber(onedoor, `select count(*) from ${rows}`));
}

export async function withNats<Result>(
  onedoor: Onedoor,
  work: (nats: NatsConnection) => Promise<Result>,
): Promise<Result> {
  const { host, username, password } = new URL((await onedoor.stores()).natsUrl);
  const nats = await connect({ servers: host, user: username, pass: password });
  return work(nats).finally(() => nats.close());
}

/** The bytes that JetStream keeps for good: every stream but the commands, which are trimmed within the hour. */
export function logBytes(onedoor: Onedoor, { withCommands = false } = {}): Promise<number> {
  return withNats(onedoor, async (nats) => {
    const streams = await (await jetstreamManager(nats)).streams.list().next();
    return streams
      .filter(({ config }) => withCommands || config.name !== 'COMMANDS')
      .reduce((sum, { state }) => sum + state.bytes, 0);
  });
}
