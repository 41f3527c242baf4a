import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { Place } from './catalog.ts';

const READY_TIMEOUT_MS = 10 * 60_000;
const KEPT_OUTPUT_CHARACTERS = 4000;

export interface Launch {
  title: string;
  program: string;
  argv0?: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** What it prints once it takes requests. */
  ready: RegExp;
}

/** Only what it takes to find programs, so that no setting, proxy or credential of this machine reaches a system. */
export function cleanEnv(): NodeJS.ProcessEnv {
  const { PATH, HOME, XDG_CACHE_HOME, TMPDIR } = process.env;
  return { PATH, HOME, XDG_CACHE_HOME, TMPDIR };
}

/** Waits until it is ready, and gives the way to stop it. If it ends unasked, the benchmark fails. */
export async function startProcess(launch: Launch, { scope, dir }: Place): Promise<() => Promise<void>> {
  const { title, program, argv0, args, env, ready } = launch;
  const child = spawn(program, args, { argv0, cwd: dir, env: { ...cleanEnv(), ...env } });
  let output = '';
  let state: 'starting' | 'ready' | 'stopping' = 'starting';
  const fail = (problem: string): void => scope.fail(new Error(`${title} ${problem}.\n${output}`));

  const exited = once(child, 'exit').then(
    ([code, signal]) => state === 'stopping' || fail(`ended with ${code ?? signal}`),
    (error: Error) => fail(`could not start (${error.message})`),
  );
  const stop = async (): Promise<void> => {
    state = 'stopping';
    child.kill();
    await exited;
  };
  scope.defer(stop);

  const timer = setTimeout(() => fail('did not get ready'), READY_TIMEOUT_MS).unref();
  await new Promise<void>((isReady) => {
    const hear = (text: string): void => {
      // A system that complains under load may be timed on its error path, so that must be seen.
      if (state === 'ready' && /warn|error/i.test(text)) console.error(`  ${title}: ${text.trim().slice(0, 500)}`);
      output = (output + text).slice(-KEPT_OUTPUT_CHARACTERS);
      if (state !== 'starting' || !ready.test(output)) return;
      state = 'ready';
      isReady();
    };
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', hear);
  });
  clearTimeout(timer);
  return stop;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
