/** The message names the cause and the fix, and is fit to print without a stack. */
export class ServerError extends Error {
  override readonly name = 'ServerError';
}

/** Gives a failure of the system its context and a fix. One that already has them passes through. */
export function explain(error: unknown, problem: string, fix: string): ServerError {
  if (error instanceof ServerError) return error;
  const reason = error instanceof Error ? error.message : String(error);
  return new ServerError(`${problem}: ${reason}\n${fix}`, { cause: error });
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}
