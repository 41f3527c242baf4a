import { setTimeout as sleep } from 'node:timers/promises';
import { faultOfSilence, messageOf, type PostFault } from '@onedoor/contracts';

/** A space takes one write a second. */
const DEFAULT_RETRY_AFTER_MS = 1000;
const MAX_RETRY_AFTER_MS = 60_000;

/** Google's answer to a call, when it is not a success. It holds nothing of the request, and so no token. */
export class GoogleError extends Error {
  override readonly name = 'GoogleError';
  readonly status: number;
  readonly retryAfterMs: number | undefined;

  constructor(status: number, detail: string, retryAfterMs?: number) {
    super(`Google answered HTTP ${status}${detail && ` (${detail.slice(0, 300).replace(/\.$/, '')})`}.`);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}

/** The call was never made. */
export class NotSentError extends Error {
  override readonly name = 'NotSentError';
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof GoogleError && statuses.includes(error.status);
}

/** For `catch`: these statuses give undefined, and every other fault is thrown on. */
export function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error;
  };
}

export function needsApproval(scope: string): string {
  return `A Workspace admin must approve the scope ${scope} for the app (see docs/google-chat.md).`;
}

/** What a failed call means for what it tried to do. Whatever is not known to have changed nothing is `unknown`. */
export function faultOf(error: unknown): PostFault {
  const cause = messageOf(error);
  if (error instanceof NotSentError) return { kind: 'not-sent', cause };
  if (!(error instanceof GoogleError)) return faultOfSilence('Google', error);
  const { status, retryAfterMs = DEFAULT_RETRY_AFTER_MS } = error;
  if (status === 429) return { kind: 'rate-limited', retryAfterMs: Math.min(retryAfterMs, MAX_RETRY_AFTER_MS) };
  if (status === 401) return { kind: 'not-sent', cause: `${cause} Check gchat.credentials.` };
  if (status === 403 || status === 404)
    return { kind: 'refused', cause: `${cause} Check that the space exists, and that the app is in it.` };
  if (status === 413) return { kind: 'too-long', cause };
  if (status !== 400) return { kind: 'unknown', cause };
  return { kind: /too (long|large)|size|exceed/i.test(cause) ? 'too-long' : 'bad-content', cause };
}

/** Makes a call, backing off while it gets 429. Such a call did nothing, so repeating it is safe. */
export async function patiently<Data>(call: () => Promise<{ data: Data }>, signal: AbortSignal): Promise<Data> {
  for (let tries = 0; ; tries++) {
    signal.throwIfAborted();
    try {
      return (await call()).data;
    } catch (error) {
      const fault = faultOf(error);
      if (fault.kind !== 'rate-limited') throw error;
      await sleep(Math.min(fault.retryAfterMs * 2 ** tries, MAX_RETRY_AFTER_MS), undefined, { signal });
    }
  }
}
