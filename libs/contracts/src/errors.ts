/** A fault that the person who sees it can mend. Its message names the cause and the fix. */
export class OnedoorError extends Error {
  override readonly name = 'OnedoorError';
  readonly code: string;
  /** Whether trying again, with nothing changed, can help. */
  readonly retryable: boolean;

  constructor(code: string, message: string, options: { retryable?: boolean; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.code = code;
    this.retryable = options.retryable ?? false;
  }
}

export function isPermanent(error: unknown): error is OnedoorError {
  return error instanceof OnedoorError && !error.retryable;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
