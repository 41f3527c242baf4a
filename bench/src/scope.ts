export interface Scope {
  /** What is deferred is undone in reverse order, however the work ends. */
  defer(cleanUp: () => unknown): void;
  /** Ends the work from outside it. A failure during the clean-up counts too. */
  fail(error: Error): void;
}

export async function withScope(work: (scope: Scope) => Promise<void>): Promise<void> {
  const cleanUps: (() => unknown)[] = [];
  const failures: unknown[] = [];
  await new Promise<void>((end) => {
    const fail = (error: unknown): void => {
      failures.push(error);
      end();
    };
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => fail(new Error(`It got ${signal}.`)));
    process.on('uncaughtException', fail);
    work({ defer: (cleanUp) => cleanUps.push(cleanUp), fail }).then(end, fail);
  });
  for (let cleanUp = cleanUps.pop(); cleanUp; cleanUp = cleanUps.pop()) {
    await Promise.resolve()
      .then(cleanUp)
      .catch((error) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}
