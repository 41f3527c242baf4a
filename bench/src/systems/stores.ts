import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import pg from 'pg';
import type { Onedoor } from './onedoor.ts';

export async function queryNumber(onedoor: Onedoor, text: string): Promise<number> {
  const client = new pg.Client((await onedoor.stores()).databaseUrl);
  await client.connect();
  const { rows } = await client.query({ text, rowMode: 'array' }).finally(() => client.end());
  return Number(rows[0]?.[0]);
}

/** The bytes that JetStream keeps for good: every stream but the commands, which are trimmed within the hour. */
export async function logBytes(onedoor: Onedoor): Promise<number> {
  const { host, username, password } = new URL((await onedoor.stores()).natsUrl);
  const connection = await connect({ servers: host, user: username, pass: password });
  try {
    const streams = await (await jetstreamManager(connection)).streams.list().next();
    return streams.reduce((sum, { config, state }) => sum + (config.name === 'COMMANDS' ? 0 : state.bytes), 0);
  } finally {
    await connection.close();
  }
}
