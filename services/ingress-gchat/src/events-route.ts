import { messageOf, type Post } from '@onedoor/contracts';
import { bodyOf, EVENTS_PATH, type Format, formatOf, readPayload, type TokenCheck } from '@onedoor/gchat';
import { complainer, type Logger } from '@onedoor/telemetry';
import type { FastifyInstance } from 'fastify';
import { type Intake, takeNews, takePublished } from './take-news.ts';

export interface Entrance extends Intake {
  checkToken: TokenCheck;
}

export interface RouteOptions {
  /** Undefined while Google Chat is not in the config. */
  entrance(): Entrance | undefined;
  endpoint(): string;
  /** An event could not be stored, and Google may give up on it. */
  onFault(): void;
  logger: Logger;
}

type Answer = { status: 200; body: object } | { status: 400 | 401 | 503; reason: string };

/** Interactions of both formats, and Pub/Sub's pushes. A 200 means that it is on disk. */
export async function gchatEventsRoute(server: FastifyInstance, options: RouteOptions): Promise<void> {
  const complain = complainer(options.logger);
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'string' }, (_request, body, done) => done(null, body));

  server.post<{ Body: string | undefined }>(EVENTS_PATH, async ({ headers, body }, reply) => {
    const answer = await take(options, headers.authorization, body ?? '');
    if (answer.status === 200) return answer.body;
    complain(answer.status, answer.reason);
    reply.code(answer.status).type('text/plain');
    // The reason names our project and accounts, so a stranger does not get it.
    return answer.status === 401 ? "The token was refused. Onedoor's log says why." : answer.reason;
  });
}

async function take(options: RouteOptions, authorization: string | undefined, text: string): Promise<Answer> {
  const entrance = options.entrance();
  if (!entrance) return { status: 503, reason: 'Google Chat is not set up. Add a gchat section to the config.' };
  const payload = parseJson(text);
  const format = formatOf(payload);
  try {
    const reason = await entrance.checkToken(authorization, format, options.endpoint());
    if (reason) return { status: 401, reason: `Refused a request (${format}). ${reason}` };
    if (payload === undefined)
      return { status: 400, reason: "The body is not JSON. This address takes Google Chat's events." };
    const answer = await (format === 'push' ? takePublished : takeNews)(entrance, readPayload(payload));
    return { status: 200, body: acknowledgementOf(entrance, format, answer || undefined) };
  } catch (error) {
    options.onFault();
    return { status: 503, reason: messageOf(error) };
  }
}

function acknowledgementOf({ app }: Intake, format: Format, answer: Post | undefined): object {
  const message = answer && { ...bodyOf(answer, app.addresses()), privateMessageViewer: { name: answer.to.onlyFor } };
  if (format !== 'add-on') return message ?? {};
  if (message) return { hostAppDataAction: { chatDataAction: { createMessageAction: { message } } } };
  return app.google.settings.addOnAck === 'action' ? { hostAppDataAction: { chatDataAction: {} } } : {};
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
