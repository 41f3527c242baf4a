import { serialise } from './signed-post.ts';
import type { Wire } from './wire-shapes.ts';

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string | Uint8Array;
  /** What the list of calls shows for it. */
  outcome: string;
}

export function jsonReply(body: Wire, headers: Record<string, string> = {}): Reply {
  return {
    status: 200,
    headers: { 'content-type': 'application/json; charset=utf-8', ...headers },
    body: serialise(body),
    outcome: String(body.error ?? 'ok'),
  };
}

export function statusReply(status: number, retryAfterSeconds?: number): Reply {
  return {
    status,
    headers: retryAfterSeconds === undefined ? {} : { 'retry-after': String(retryAfterSeconds) },
    body: status === 429 ? serialise({ ok: false, error: 'ratelimited' }) : '',
    outcome: `http_${status}`,
  };
}

export function pageReply(title: string, outcome: string): Reply {
  const body = `<!DOCTYPE html><html><head><title>${title}</title></head><body>${title}</body></html>`;
  return { status: 200, headers: { 'content-type': 'text/html; charset=utf-8' }, body, outcome };
}
