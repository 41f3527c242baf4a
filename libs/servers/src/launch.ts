import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, fstatSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandOptions } from './command.ts';
import type { Signature } from './end-processes.ts';
import { ServerError } from './server-error.ts';
import { lastLines, readLogFrom } from './server-log.ts';

const POLL_MS = 10;
/** Long enough to recover a large store after a crash. */
const READY_TIMEOUT_MS = 5 * 60_000;

export interface ServerPlan {
  program: string;
  args(port: number): string[];
  options: CommandOptions & { argv0?: string };
  url(port: number): string;
  signature: Signature;
  /** What the server logs once it takes clients. An open port would not show whose it is. */
  readyLine: string;
  /** Runs before each launch, when none of the server's processes is left. */
  clearStaleFiles?(): Promise<void>;
  /** What to do about a failed start. */
  advice: string;
}

export interface Launch {
  child: ChildProcess;
  ready: Promise<void>;
  /** Resolves with how the process ended. */
  ended: Promise<string>;
}

export class PortTakenError extends ServerError {}

/** Starts a server once, in a process group of its own so that the terminal's Ctrl-C passes it by. */
export function launch(plan: ServerPlan, at: { title: string; port: number; logFile: string }): Launch {
  const log = openSync(at.logFile, 'a', 0o600);
  try {
    const offsetBytes = fstatSync(log).size;
    const child = spawn(plan.program, plan.args(at.port), {
      ...plan.options,
      detached: true,
      stdio: ['ignore', log, log, plan.options.descriptor ?? 'ignore'],
    });
    const ended = new Promise<string>((resolve) => {
      child.once('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
      child.on('error', (error) => resolve(error.message));
    });
    return { child, ended, ready: waitUntilReady(plan, { ...at, offsetBytes }, ended) };
  } finally {
    closeSync(log);
  }
}

async function waitUntilReady(
  plan: ServerPlan,
  { title, logFile, offsetBytes }: { title: string; logFile: string; offsetBytes: number },
  ended: Promise<string>,
): Promise<void> {
  const deadlineMs = performance.now() + READY_TIMEOUT_MS;
  let failure: string | undefined;
  void ended.then((how) => {
    failure = how;
  });
  while (!failure) {
    await sleep(POLL_MS);
    if ((await readLogFrom(logFile, offsetBytes)).includes(plan.readyLine) && !failure) return;
    if (performance.now() > deadlineMs) failure = `not ready after ${READY_TIMEOUT_MS / 1000} s`;
  }
  const log = await readLogFrom(logFile, offsetBytes);
  const message = `${title} did not start (${failure}). The end of ${logFile}:\n${lastLines(log)}\n${plan.advice}`;
  throw /address already in use/i.test(log) ? new PortTakenError(message) : new ServerError(message);
}
