import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses, type RunningProcess } from './process-list.ts';
import { hasCode, ServerError } from './server-error.ts';

const POLL_MS = 20;
const KILL_TIMEOUT_MS = 10_000;

/** How to know one data folder's server in the process list. Recorded pids prove nothing, since pids are reused. */
export interface Signature {
  uid: number | undefined;
  main: RegExp;
  worker?: RegExp;
}

export function roleOf({ uid, title }: RunningProcess, signature: Signature): 'main' | 'worker' | undefined {
  if (uid !== signature.uid) return undefined;
  if (signature.main.test(title)) return 'main';
  return signature.worker?.test(title) ? 'worker' : undefined;
}

/** Asks a server to shut down, kills what is left after `graceMs`, and returns once all its processes are gone. */
export async function endProcesses(signature: Signature, graceMs: number): Promise<void> {
  const killAtMs = performance.now() + graceMs;
  let seen = new Set<number>();
  for (;;) {
    const left = (await listProcesses()).filter(
      (entry) => roleOf(entry, signature) || (entry.title === '' && seen.has(entry.pid)),
    );
    if (left.length === 0) return;
    if (performance.now() > killAtMs + KILL_TIMEOUT_MS) {
      const pids = left.map(({ pid }) => pid).join(', ');
      throw new ServerError(`Server processes ${pids} survive SIGKILL. Check that the data folder's disk responds.`);
    }
    // Without their main process, workers have nobody to stop them.
    const orderly = performance.now() < killAtMs && left.some((entry) => roleOf(entry, signature) === 'main');
    for (const entry of left) {
      const role = roleOf(entry, signature);
      if (!role) continue;
      if (!orderly) send(entry.pid, 'SIGKILL');
      else if (!seen.has(entry.pid)) {
        if (role === 'main') send(entry.pid, 'SIGINT');
        send(entry.pid, 'SIGCONT');
      }
    }
    seen = new Set(left.map(({ pid }) => pid));
    await sleep(POLL_MS);
  }
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (!hasCode(error, 'ESRCH')) throw error;
  }
}
