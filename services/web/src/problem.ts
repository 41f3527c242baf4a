import { STATUS_CODES } from 'node:http';
import { messageOf, OnedoorError, type Refusal } from '@onedoor/contracts';
import { isOutage } from '@onedoor/db';
import type { Logger } from '@onedoor/telemetry';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';

const STATUS_OF_REFUSAL: Record<Refusal['refused'], number> = {
  invalid: 400,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  key_reused: 409,
  disabled: 409,
  stale_attempt: 409,
  limit_reached: 429,
};

/** An answer in the form of RFC 9457. */
export class Problem extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, detail: string) {
    super(detail);
    this.status = status;
    this.code = code;
  }

  static of({ refused, message }: Refusal): Problem {
    return new Problem(STATUS_OF_REFUSAL[refused], refused, message);
  }
}

export function sendProblem(reply: FastifyReply, { status, code, message }: Problem): FastifyReply {
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 503) reply.header('retry-after', '1');
  const body = { type: 'about:blank', title: STATUS_CODES[status], status, code, detail: message };
  return reply.code(status).type('application/problem+json').send(JSON.stringify(body));
}

export function problemOf(error: FastifyError, request: FastifyRequest, logger: Logger): Problem {
  if (error instanceof Problem) return error;
  if (error.validation) {
    const faults = error.validation.map(
      ({ instancePath, message }) => `${instancePath.slice(1) || error.validationContext}: ${message}`,
    );
    return new Problem(400, 'invalid', faults.join('; '));
  }
  if (error.statusCode === 413) {
    const megabytes = request.routeOptions.bodyLimit / 2 ** 20;
    return new Problem(
      413,
      'too_large',
      `The request is over the limit of ${megabytes} MB. Send less, or send it as a file.`,
    );
  }
  if (error.statusCode === 415)
    return new Problem(415, 'invalid', 'Send JSON, with the header "Content-Type: application/json".');
  if (error.statusCode && error.statusCode < 500) return new Problem(error.statusCode, 'invalid', error.message);
  if (error instanceof OnedoorError) return new Problem(error.retryable ? 503 : 500, error.code, error.message);
  if (isOutage(error)) return new Problem(503, 'db.unavailable', 'Postgres is not available. Try again.');
  logger.error({ route: request.routeOptions.url }, messageOf(error));
  return new Problem(500, 'internal', "Onedoor could not handle this request. The operator's log says why.");
}
