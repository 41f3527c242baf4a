import { Worker } from 'node:worker_threads';
import { batched, type HostCalls, type Job, type ToHost, type ToWorker, WORKER_PULSE_MS } from '../protocol.ts';
import { execute } from './execute.ts';

// The entry point of a worker process.

const send = batched<ToHost>((messages) => process.send?.(messages, undefined, undefined, () => {}));
const running = new Map<number, AbortController>();
const calls = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
let callsMade = 0;

function hostOf(jobId: number): HostCalls {
  const call = (method: keyof HostCalls, argument: unknown): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const callId = callsMade++;
      calls.set(callId, { resolve, reject });
      send({ type: 'call', jobId, callId, method, argument });
    });
  return new Proxy({} as HostCalls, {
    get: (_target, method: keyof HostCalls) => (argument: unknown) => call(method, argument),
  });
}

async function runJob(jobId: number, job: Job): Promise<void> {
  const aborter = new AbortController();
  running.set(jobId, aborter);
  const ending = await execute(job, hostOf(jobId), aborter);
  running.delete(jobId);
  send({ type: 'done', jobId, ending });
}

process.on('message', (messages: ToWorker[]) => {
  for (const message of messages) {
    if (message.type === 'job') void runJob(message.jobId, message.job);
    else if (message.type === 'abort') running.get(message.jobId)?.abort();
    else {
      const call = calls.get(message.callId);
      calls.delete(message.callId);
      if (message.error === undefined) call?.resolve(message.value);
      else call?.reject(new Error(message.error));
    }
  }
});

// One agent's forgotten promise must not end every other run in this process.
process.on('unhandledRejection', (reason) => {
  // Only where it happened: its message may quote what someone wrote.
  const frame = reason instanceof Error ? reason.stack?.slice(String(reason).length).trim().split('\n')[0] : undefined;
  console.error(`An agent left a promise rejected${frame ? ` ${frame}` : '.'}`);
});

// A thread of its own ends this process, and its children, when the host is gone, even while an agent spins.
const watchHost = `const host = ${process.ppid};
  setInterval(() => process.ppid === host || process.kill(-process.pid, 'SIGKILL'), 1000);`;
new Worker(watchHost, { eval: true });
process.on('disconnect', () => process.kill(-process.pid, 'SIGKILL'));

send({ type: 'pulse' });
setInterval(() => send({ type: 'pulse' }), WORKER_PULSE_MS);
