import { z } from 'zod';

export type ServiceName = 'coordinator' | 'outbox' | 'channel-provisioner' | 'scheduler';

export const Refusal = z.object({
  refused: z.enum([
    'invalid',
    'not_found',
    'forbidden',
    'conflict',
    'key_reused',
    'disabled',
    'limit_reached',
    'stale_attempt',
  ]),
  message: z.string(),
});
export type Refusal = z.infer<typeof Refusal>;

export const Outcome = z.union([z.object({ result: z.record(z.string(), z.unknown()) }), Refusal]);
export type Outcome<Result = Record<string, unknown>> = { result: Result } | Refusal;

export function refuse(refused: Refusal['refused'], message: string): Refusal {
  return { refused, message };
}

export const Envelope = z.object({
  /** The idempotency key. A report that the run's own state makes idempotent has none, and keeps no outcome. */
  key: z.string().min(1).optional(),
  /** A digest of the request, where repeating its key with another request must be refused. */
  fingerprint: z.string().optional(),
  /** The NATS subject on which someone waits for the outcome. */
  replyTo: z
    .string()
    .regex(/^_INBOX(\.[\w-]+)+$/)
    .max(200)
    .optional(),
  /** A W3C `traceparent`. Only where tracing is on. */
  trace: z.string().max(55).optional(),
  body: z.unknown(),
});
export type Command<Body = unknown> = Omit<z.infer<typeof Envelope>, 'body'> & { body: Body };
