import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { endProcesses } from './end-processes.ts';
import { type Launch, launch, PortTakenError, type ServerPlan } from './launch.ts';
import { randomPort, recallPort, remember } from './remembered.ts';
import { trimLog } from './server-log.ts';

const PORT_ATTEMPTS = 10;
const LEFTOVER_GRACE_MS = 700;
const STOP_GRACE_MS = 10_000;
const FIRST_RESTART_DELAY_MS = 25;
const MAX_RESTART_DELAY_MS = 5000;
/** A server that served this long was not in a crash loop. */
const STABLE_MS = 2000;
const LOG_TRIM_INTERVAL_MS = 5000;

export type Say = (line: string) => void;

export interface ServerOptions {
  dataDir: string;
  say: Say;
}

export interface PrivateServer {
  url: string;
  /** The current process. Undefined between a death and the restart, and after `stop`. */
  readonly pid: number | undefined;
  /** Returns once all of the server's processes are gone. */
  stop(): Promise<void>;
}

export function restartDelayMs(failures: number): number {
  return Math.min(FIRST_RESTART_DELAY_MS * 2 ** failures, MAX_RESTART_DELAY_MS);
}

/** Keeps one server running on one port. The caller holds that server's lock. */
export class Supervisor {
  readonly #plan: ServerPlan;
  readonly #title: string;
  readonly #say: Say;
  readonly #logFile: string;
  readonly #portFile: string;
  readonly #stopping = new AbortController();
  #current: Launch | undefined;
  #watching: Promise<void> | undefined;

  constructor(title: string, plan: ServerPlan, { dataDir, say }: ServerOptions) {
    this.#plan = plan;
    this.#title = title;
    this.#say = say;
    this.#logFile = join(dataDir, `${title.toLowerCase()}.log`);
    this.#portFile = join(dataDir, `${title.toLowerCase()}.port`);
  }

  get pid(): number | undefined {
    const child = this.#current?.child;
    return child?.exitCode === null && child.signalCode === null ? child.pid : undefined;
  }

  /** Returns the server's url once it is ready. */
  async start(): Promise<string> {
    process.on('exit', this.#interrupt);
    const remembered = await recallPort(this.#portFile);
    for (let attempt = 1, port = remembered ?? randomPort(); ; attempt++, port = randomPort()) {
      try {
        await this.#launch(port);
      } catch (error) {
        if (error instanceof PortTakenError && attempt < PORT_ATTEMPTS) continue;
        throw error;
      }
      if (port !== remembered) {
        await remember(this.#portFile, String(port));
        if (remembered) this.#say(`Port ${remembered} is taken, so ${this.#title} now uses ${port}.`);
      }
      this.#watching = this.#watch(port);
      return this.#plan.url(port);
    }
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await endProcesses(this.#plan.signature, STOP_GRACE_MS);
    // A wrapper script that has not yet become the server bears no signature.
    this.#current?.child.kill('SIGKILL');
    await this.#current?.ended;
    await this.#watching;
    process.off('exit', this.#interrupt);
  }

  readonly #interrupt = (): void => {
    this.#current?.child.kill('SIGINT');
  };

  async #launch(port: number): Promise<void> {
    await endProcesses(this.#plan.signature, LEFTOVER_GRACE_MS);
    await this.#plan.clearStaleFiles?.();
    await this.#trimLog();
    this.#stopping.signal.throwIfAborted();
    this.#current = launch(this.#plan, { title: this.#title, port, logFile: this.#logFile });
    await this.#current.ready;
  }

  async #watch(port: number): Promise<void> {
    const { signal } = this.#stopping;
    let failures = 0;
    for (;;) {
      const readyAtMs = performance.now();
      const trimming = setInterval(() => this.#trimLog(), LOG_TRIM_INTERVAL_MS);
      const how = await this.#current?.ended;
      clearInterval(trimming);
      if (signal.aborted) return;
      this.#say(`${this.#title} ended (${how}). Restarting it.`);
      if (performance.now() - readyAtMs > STABLE_MS) failures = 0;
      for (let reported = false; ; reported = true) {
        try {
          await sleep(restartDelayMs(failures++), undefined, { signal });
          await this.#launch(port);
          break;
        } catch (error) {
          if (signal.aborted) return;
          if (!reported) this.#say(`${(error as Error).message}\nStill trying to restart ${this.#title}.`);
        }
      }
    }
  }

  // A log that is missing, or a disk too full to copy it, is no reason to go without the server.
  #trimLog(): Promise<void> {
    return trimLog(this.#logFile).catch(() => undefined);
  }
}
