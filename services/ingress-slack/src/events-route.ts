import { type SignedRequest, signatureFault } from '@onedoor/slack';
import { complainer, type Logger } from '@onedoor/telemetry';
import type { FastifyInstance } from 'fastify';
import { type Intake, takePayload } from './take-payload.ts';

export interface IngressOptions extends Intake {
  signingSecret(): string | undefined;
  logger: Logger;
}

interface Answer {
  status: number;
  text: string;
  isJson?: boolean;
}

/** Slack's events, clicks and commands. A 200 means that it is on disk. */
export async function slackEventsRoute(app: FastifyInstance, options: IngressOptions): Promise<void> {
  const complain = complainer(options.logger);

  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  app.post<{ Body: Buffer | undefined }>('/slack/events', async ({ headers, body }, reply) => {
    const request = {
      timestamp: headers['x-slack-request-timestamp']?.toString(),
      signature: headers['x-slack-signature']?.toString(),
      body: body ?? Buffer.alloc(0),
    };
    const isForm = /^application\/x-www-form-urlencoded/i.test(headers['content-type'] ?? '');
    const { status, text, isJson } = await answer(options, request, isForm);
    if (status !== 200) complain(status, text);
    reply.code(status).type(isJson ? 'application/json' : 'text/plain');
    return text;
  });
}

async function answer(options: IngressOptions, request: SignedRequest, isForm: boolean): Promise<Answer> {
  const secret = options.signingSecret();
  if (secret === undefined)
    return { status: 503, text: 'Slack is not set up for HTTP. Set slack.signingSecret in the config.' };
  const form = isForm ? Object.fromEntries(new URLSearchParams(request.body.toString())) : undefined;
  // Slack's check of our certificate need not be signed. Nothing else in it is read.
  if (form?.ssl_check) return { status: 200, text: '' };
  const fault = signatureFault(request, secret, Date.now());
  if (fault) return { status: 401, text: fault };

  let payload: { type?: unknown; challenge?: unknown } | null;
  try {
    payload = form && form.payload === undefined ? form : JSON.parse(form?.payload ?? request.body.toString());
  } catch {
    return { status: 400, text: "The body is not JSON. This address takes Slack's events, clicks and commands." };
  }
  if (payload?.type === 'url_verification')
    return { status: 200, text: typeof payload.challenge === 'string' ? payload.challenge : '' };

  const taken = await takePayload(options, payload);
  if ('fault' in taken) return { status: 503, text: taken.fault };
  return taken.answer ? { status: 200, text: JSON.stringify(taken.answer), isJson: true } : { status: 200, text: '' };
}
