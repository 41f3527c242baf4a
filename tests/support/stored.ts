import { provisionerRules } from '@onedoor/channel-provisioner';
import { coordinatorRules } from '@onedoor/coordinator';
import { connectLog, replay, unpack } from '@onedoor/log';
import { outboxRules } from '@onedoor/outbox';
import { schedulerRules } from '@onedoor/scheduler';
import { pino } from 'pino';
import { expect } from 'vitest';
import { snapshotOf, withEmptyDatabase } from './databases.ts';

export const silentLogger = pino({ level: 'silent' });

// Replay uses no policy, so none is given.
const RULES = {
  coordinator: coordinatorRules,
  scheduler: schedulerRules,
  outbox: outboxRules({}),
  'channel-provisioner': provisionerRules({}),
};

export async function withLog(url, work) {
  const log = await connectLog({ url, rootKey: undefined, logger: silentLogger, patienceMs: 10_000 });
  try {
    return await work(log);
  } finally {
    await log.close();
  }
}

/** The text of every message in a stream. */
export async function messagesOf(log, stream) {
  const consumer = await log.jetstream.consumers.get(stream);
  const texts = [];
  if ((await log.manager.streams.info(stream)).state.messages === 0) return texts;
  for await (const message of await consumer.consume()) {
    texts.push(await unpack(log.files, message.string()));
    if (message.info.pending === 0) break;
  }
  return texts;
}

/** Replays the log into an empty database, up to where the live one stands, and expects the same rows. */
export async function expectReplayToMatch({ natsUrl, databaseUrl }) {
  const live = await snapshotOf(databaseUrl);
  expect(live.checkpoints.length).toBeGreaterThan(0);
  await withEmptyDatabase(async (emptyUrl) => {
    await withLog(natsUrl, async (log) => {
      for (const { service, sequence } of live.checkpoints)
        await replay(log, RULES[service], emptyUrl, Number(sequence));
    });
    expect(await snapshotOf(emptyUrl)).toEqual(live);
  });
  return live;
}

export async function expectNoSecretsIn({ natsUrl }, rows, output, secrets) {
  const places = await withLog(natsUrl, async (log) => ({
    events: (await messagesOf(log, 'EVENTS')).join(),
    commands: (await messagesOf(log, 'COMMANDS')).join(),
    'sealed store': (await messagesOf(log, 'KV_SECRETS')).join(),
    tables: JSON.stringify(rows),
    output,
  }));
  const leaks = Object.entries(places).flatMap(([place, text]) =>
    secrets.filter((secret) => text.includes(secret)).map((secret) => `${secret} is in the ${place}`),
  );
  expect(leaks).toEqual([]);
}
