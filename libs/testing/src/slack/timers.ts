/** Waits that all end when the simulator closes, so that none keeps a test process alive. */
export class Timers {
  readonly #cancels = new Set<() => void>();
  #isClosed = false;

  /** Resolves true once the time has passed, and false if the simulator closed first. */
  wait(durationMs: number): Promise<boolean> {
    if (this.#isClosed) return Promise.resolve(false);
    return new Promise((resolve) => {
      const finish = (hasElapsed: boolean): void => {
        clearTimeout(timer);
        this.#cancels.delete(cancel);
        resolve(hasElapsed);
      };
      const cancel = (): void => finish(false);
      const timer = setTimeout(finish, durationMs, true);
      this.#cancels.add(cancel);
    });
  }

  close(): void {
    this.#isClosed = true;
    for (const cancel of this.#cancels) cancel();
  }
}
