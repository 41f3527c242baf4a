import { messageOf, OnedoorError } from '@onedoor/contracts';

/** The message may have taken effect. Every other fault of a remote agent says that it did not, or that it failed. */
export const OUTCOME_UNKNOWN = 'remote.outcome_unknown';
/** The task is over, so a retry starts a new one. */
export const TASK_FAILED = 'remote.task_failed';

export function outcomeUnknown(cause: string): OnedoorError {
  return new OnedoorError(
    OUTCOME_UNKNOWN,
    `Remote agent: outcome unknown. The message may or may not have taken effect, so check before you send it again. ${cause}`,
  );
}

/** An error that is not known to be definite leaves the outcome in doubt. */
export function faultOf(error: unknown): OnedoorError {
  return error instanceof OnedoorError ? error : outcomeUnknown(`Its reply broke off: ${messageOf(error)}`);
}

export function remoteFailed(reason: string, code = 'remote.failed'): OnedoorError {
  return new OnedoorError(code, `The remote agent failed. ${reason}`.trim(), { retryable: true });
}

export function remoteRefused(reason: string): OnedoorError {
  return new OnedoorError('remote.refused', `The remote agent refused the message. ${reason}`.trim());
}

export function remoteCancelled(): OnedoorError {
  return new OnedoorError('remote.cancelled', 'The work was cancelled at the remote agent.');
}

export function tooLarge(what: string): OnedoorError {
  return new OnedoorError('remote.too_large', `The remote agent's ${what}. Ask for less at once.`);
}
