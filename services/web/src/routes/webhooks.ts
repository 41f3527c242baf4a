import { createHmac } from 'node:crypto';
import { digestOf, isSameSignature } from '@onedoor/contracts';
import { z } from 'zod';
import { type Api, type ApiContext, requireOpenDoor } from '../api-context.ts';
import { Problem } from '../problem.ts';
import { ById } from '../shapes.ts';

// Signed as the Standard Webhooks specification says, so that its libraries can send them.

const TOLERANCE_SECONDS = 300;
const ENCODED_SECRET_PREFIX = 'whsec_';
/** The sender is told that it is stored, without the execution's id, if the scheduler takes longer. */
const OUTCOME_WAIT_MS = 2000;
/** The body is stored, and JSON that is some thousands deep can be read but not written. */
const MAX_BODY_DEPTH = 200;

const Headers = z.looseObject({
  'webhook-id': z.string().min(1).max(256).optional().describe('Sent again, the same id starts nothing more.'),
  'webhook-timestamp': z.string().optional().describe('Unix seconds.'),
  'webhook-signature': z.string().optional().describe('"v1," and the base64 HMAC-SHA256 of ID.TIMESTAMP.BODY.'),
});

function isSigned(headers: z.infer<typeof Headers>, body: Buffer, secret: string): boolean {
  const { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signatures = '' } = headers;
  if (!id || !(Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS)) return false;
  const key = secret.startsWith(ENCODED_SECRET_PREFIX)
    ? Buffer.from(secret.slice(ENCODED_SECRET_PREFIX.length), 'base64')
    : secret;
  const expected = `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64')}`;
  return signatures.split(' ').some((given) => isSameSignature(given, expected));
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(depth - 1, inner));
}

function parse(body: Buffer): unknown {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(body) || '{}');
  } catch {
    throw new Problem(400, 'invalid', 'The body must be JSON.');
  }
  if (!isDeeperThan(MAX_BODY_DEPTH, value)) return value;
  throw new Problem(400, 'invalid', `The body is nested more than ${MAX_BODY_DEPTH} levels deep. Send a flatter one.`);
}

export function webhookRoutes(api: Api, context: ApiContext): void {
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  const schema = {
    summary: 'Start a workflow, with a signed JSON body',
    security: [],
    params: ById,
    headers: Headers,
    response: { 202: z.object({ execution_id: z.string().nullable() }) },
  };
  api.post('/workflows/:id/webhook', { schema }, async ({ params: { id: workflowId }, headers, body: sent }, reply) => {
    const raw = Buffer.isBuffer(sent) ? sent : Buffer.alloc(0);
    const secret = context.webhookSecret(workflowId);
    if (!secret || !isSigned(headers, raw, secret)) {
      const fix = 'Check the address, the secret, the three webhook- headers, and that your clock is within 5 minutes.';
      throw new Problem(401, 'unauthenticated', `This is not a signed request for a workflow. ${fix}`);
    }
    requireOpenDoor(context);
    const id = headers['webhook-id'] ?? '';
    const body = { type: 'workflow.hook', workflowId, id, body: parse(raw) } as const;
    const command = { key: `hook:${workflowId}:${id}`, fingerprint: digestOf(raw), body };
    const { commands } = context.log;
    await commands.store('scheduler', command);
    const outcome = await commands
      .submit<{ executionId: string }, 'scheduler'>('scheduler', command, AbortSignal.timeout(OUTCOME_WAIT_MS))
      .catch(() => undefined);
    if (outcome && 'refused' in outcome) throw Problem.of(outcome);
    return reply.code(202).send({ execution_id: outcome?.result.executionId ?? null });
  });
}
