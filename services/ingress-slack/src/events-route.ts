import { messageOf } from '@onedoor/contracts';
import type { Door, Log } from '@onedoor/log';
import { signatureFault, translateEvent } from '@onedoor/slack';
import type { Logger } from '@onedoor/telemetry';
import type { FastifyInstance } from 'fastify';

const COMPLAINT_INTERVAL_MS = 10_000;

export interface IngressOptions {
  log: Log;
  door: Door;
  signingSecret(): string | undefined;
  logger: Logger;
}

interface Answer {
  status: number;
  text: string;
}

/** Slack's Events API. A 200 means that the event is on disk. */
export async function slackEventsRoute(app: FastifyInstance, options: IngressOptions): Promise<void> {
  const logger = options.logger.child({ service: 'ingress-slack' });
  const complainedAtMs = new Map<number, number>();

  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  app.post<{ Body: Buffer | undefined }>('/slack/events', async ({ headers, body }, reply) => {
    const { status, text } = await answer(options, {
      timestamp: headers['x-slack-request-timestamp']?.toString(),
      signature: headers['x-slack-signature']?.toString(),
      body: body ?? Buffer.alloc(0),
    });
    // Anyone can reach this route, and must not be able to flood the log through it.
    if (status !== 200 && Date.now() - (complainedAtMs.get(status) ?? 0) > COMPLAINT_INTERVAL_MS) {
      complainedAtMs.set(status, Date.now());
      logger.warn({ status }, text);
    }
    reply.code(status).type('text/plain');
    return text;
  });
}

async function answer(
  { log, door, signingSecret }: IngressOptions,
  request: Parameters<typeof signatureFault>[0],
): Promise<Answer> {
  const secret = signingSecret();
  if (secret === undefined) return { status: 503, text: 'Slack is not set up. Add a "slack" section to the config.' };
  const fault = signatureFault(request, secret, Date.now());
  if (fault) return { status: 401, text: fault };

  let payload: { type?: unknown; challenge?: unknown } | null;
  try {
    payload = JSON.parse(request.body.toString());
  } catch {
    return { status: 400, text: 'The body is not JSON. This address takes Events API requests.' };
  }
  if (payload?.type === 'url_verification') return { status: 200, text: String(payload.challenge ?? '') };

  const closed = door.closedBecause();
  if (closed) return { status: 503, text: `Cannot store the event: ${closed}.` };
  try {
    const { to, command } = translateEvent(payload, Date.now());
    await log.commands.store(to, command);
    return { status: 200, text: '' };
  } catch (error) {
    return { status: 503, text: messageOf(error) };
  }
}
