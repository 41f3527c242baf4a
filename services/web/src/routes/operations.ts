import { durationMsOfBand, keyOfPlace, type MinuteRow, minuteOf } from '@onedoor/contracts';
import { findDeadLetters } from '@onedoor/db';
import { rollCaller } from '@onedoor/log';
import { z } from 'zod';
import { requireAdmin } from '../access.ts';
import { type Api, type ApiContext, submitTo } from '../api-context.ts';
import { ById, PageQuery, pageOf } from '../shapes.ts';

const POINTS = 60;

const Point = z.object({
  at: z.string(),
  completed: z.number(),
  failed: z.number(),
  tokens: z.number(),
  cost: z.number(),
  median_ms: z.number().nullable(),
  p95_ms: z.number().nullable(),
});
export type Point = z.infer<typeof Point>;

const Activity = z.object({ total: Point, points: z.array(Point) });
export type Activity = z.infer<typeof Activity>;

const ServiceView = z.object({
  service: z.string(),
  process: z.string().nullable(),
  ready: z.boolean(),
  state: z.string().describe('"leading", "standby", "up", or "down" with the cause.'),
  lag_ms: z.number().nullable().describe("How long a leader's oldest unread input has waited."),
});
export type ServiceView = z.infer<typeof ServiceView>;

const DeadLetter = z.object({
  id: z.string(),
  to: z.string(),
  run_id: z.string().nullable(),
  cause: z.string(),
  text: z.string().describe('Its start.'),
  requested_at: z.string(),
});
export type DeadLetter = z.infer<typeof DeadLetter>;

export function operationRoutes(api: Api, context: ApiContext): void {
  const { db, log } = context;
  const callRoll = rollCaller(log);
  api.addHook('onRequest', ({ caller }) => requireAdmin(db, caller));

  api.get(
    '/activity',
    {
      schema: {
        summary: 'Finished runs over time. For admins',
        querystring: z.object({ hours: z.coerce.number().int().min(1).max(24).default(1) }),
        response: { 200: Activity },
      },
    },
    async ({ query: { hours } }) => {
      const step = (hours * 60) / POINTS;
      const first = (Math.floor(minuteOf(Date.now()) / step) + 1 - POINTS) * step;
      const rows = await db.selectFrom('minutes').select(['key', 'data']).where('key', '>=', String(first)).execute();
      const groups = Array.from({ length: POINTS }, (): MinuteRow[] => []);
      for (const { key, data } of rows) groups[Math.floor((Number(key) - first) / step)]?.push(data);
      return {
        total: pointOf(first, groups.flat()),
        points: groups.map((group, index) => pointOf(first + index * step, group)),
      };
    },
  );

  api.get(
    '/services',
    { schema: { summary: "Each service's replicas. For admins", response: { 200: pageOf(ServiceView) } } },
    async () => {
      const replicas = await callRoll();
      const items = context.services.flatMap((service): ServiceView[] => {
        const running = replicas.filter((replica) => replica.service === service);
        if (running.length === 0) return [{ service, process: null, ready: false, state: 'not running', lag_ms: null }];
        return running.map(({ lagMs = null, ...replica }) => ({ ...replica, lag_ms: lagMs }));
      });
      return { items, next_cursor: null };
    },
  );

  api.get(
    '/dead-letters',
    {
      schema: {
        summary: 'List what could not be delivered, the newest first. For admins',
        querystring: PageQuery,
        response: { 200: pageOf(DeadLetter) },
      },
    },
    async ({ query }) => {
      const items = (await findDeadLetters(db, query)).map((part) => ({
        id: part.partId,
        to: keyOfPlace(part.to),
        run_id: part.runId ?? null,
        cause: part.reason ?? '',
        text: (part.text ?? '').slice(0, 200).toWellFormed(),
        requested_at: new Date(part.requestedAtMs).toISOString(),
      }));
      return { items, next_cursor: items[query.limit - 1]?.id ?? null };
    },
  );

  for (const verb of ['retry', 'discard'] as const) {
    const schema = { summary: `${verb === 'retry' ? 'Retry' : 'Discard'} a dead letter. For admins`, params: ById };
    api.post(`/dead-letters/:id/${verb}`, { schema }, async ({ params }, reply) => {
      await submitTo(context, 'outbox', { type: `delivery.${verb}`, partId: params.id });
      return reply.code(204).send();
    });
  }
}

function pointOf(minute: number, rows: MinuteRow[]): Point {
  const sum = (field: Exclude<keyof MinuteRow, 'durations'>): number => rows.reduce((all, row) => all + row[field], 0);
  const bands: number[] = [];
  for (const { durations } of rows)
    for (const band in durations) bands[+band] = (bands[+band] ?? 0) + (durations[band] ?? 0);
  const completed = sum('completed');
  const percentile = (share: number): number | null => {
    let seen = 0;
    const band = bands.findIndex((count = 0) => {
      seen += count;
      return seen >= share * completed;
    });
    return band < 0 ? null : durationMsOfBand(band);
  };
  return {
    at: new Date(minute * 60_000).toISOString(),
    ...{ completed, failed: sum('failed'), tokens: sum('tokens'), cost: sum('cost') },
    median_ms: percentile(0.5),
    p95_ms: percentile(0.95),
  };
}
