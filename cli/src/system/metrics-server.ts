import type { RunningService } from '@onedoor/contracts';
import { countDeadLetters, type Database } from '@onedoor/db';
import { type Log, STREAMS } from '@onedoor/log';
import { type Reading, startMetrics } from '@onedoor/telemetry';
import { type FastifyInstance, fastify } from 'fastify';
import { sql } from 'kysely';

interface Sources {
  log: Log;
  db: Database;
  services: Map<string, RunningService>;
}

/** A server of its own, so that exposing the door does not expose this. */
export async function createMetricsServer(sources: Sources): Promise<FastifyInstance> {
  const render = await startMetrics(readingsOf(sources));
  return fastify({ forceCloseConnections: true }).get('/metrics', async (_request, reply) => {
    const { type, text } = await render();
    return reply.type(type).send(text);
  });
}

function readingsOf({ log, db, services }: Sources): Reading[] {
  const leads = (name: string): boolean => services.get(name)?.health().state === 'leading';
  const byService = (read: (service: RunningService, name: string) => Promise<number | undefined>): Reader => ({
    label: 'service',
    read: async () =>
      Object.fromEntries(await Promise.all([...services].map(async ([name, one]) => [name, await read(one, name)]))),
  });
  const byStream = (field: 'used' | 'limit'): Reader => ({
    label: 'stream',
    async read() {
      const streams = leads('coordinator')
        ? await Promise.all(STREAMS.map((name) => log.manager.streams.info(name)))
        : [];
      return Object.fromEntries(
        streams.map(({ config, state }) => [config.name, field === 'used' ? state.bytes : config.max_bytes]),
      );
    },
  });
  const openRuns = async (): Promise<Record<string, number>> => {
    const { rows } = await sql<{ status: string; count: number }>`select status, count(*)::int as count from runs
      where status in ('queued', 'running', 'input-required') group by status`.execute(db);
    return { queued: 0, running: 0, ...Object.fromEntries(rows.map(({ status, count }) => [status, count])) };
  };

  // What belongs to the whole system is reported by one leader, so that replicas are not added up.
  return [
    {
      name: 'onedoor_ready',
      help: '1 while the service can work, or stands by.',
      ...byService(async (service) => Number(service.health().ready)),
    },
    {
      name: 'onedoor_leading',
      help: '1 on the active replica of a stateful service, and 0 on the others.',
      ...byService(async (service, name) => service.lagMs && Number(leads(name))),
    },
    {
      name: 'onedoor_lag_seconds',
      help: "How long a leader's oldest unread input has waited.",
      ...byService(async (service) => service.lagMs?.()?.then((lagMs) => lagMs / 1000)),
    },
    { name: 'onedoor_stream_bytes', help: 'What a stream holds.', ...byStream('used') },
    { name: 'onedoor_stream_limit_bytes', help: 'What a stream may hold.', ...byStream('limit') },
    {
      name: 'onedoor_open_runs',
      help: 'Runs that have not finished.',
      label: 'status',
      read: async () => (leads('coordinator') ? openRuns() : {}),
    },
    {
      name: 'onedoor_dead_letters',
      help: 'Replies that could not be delivered.',
      label: 'service',
      read: async () => (leads('outbox') ? { outbox: await countDeadLetters(db) } : {}),
    },
  ];
}

type Reader = Pick<Reading, 'label' | 'read'>;
