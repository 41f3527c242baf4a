import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { lastLines } from './server-log.ts';

const COMMAND_TIMEOUT_MS = 15 * 60_000;

export class CommandError extends Error {
  constructor(
    program: string,
    readonly status: number | string,
    output: string,
  ) {
    super(`${basename(program)} ended with ${status}\n${lastLines(output)}`.trimEnd());
  }
}

export interface CommandOptions extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'> {
  /** An open file that the program receives as descriptor 3. */
  descriptor?: number;
}

/** Runs a program to its end and returns its standard output. */
export async function run(program: string, args: string[], options: CommandOptions = {}): Promise<string> {
  const child = spawn(program, args, {
    env: { ...process.env, LC_ALL: 'C' },
    ...options,
    stdio: ['ignore', 'pipe', 'pipe', options.descriptor ?? 'ignore'],
    signal: AbortSignal.timeout(COMMAND_TIMEOUT_MS),
  });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.setEncoding('utf8').on('data', (text: string) => {
      output[stream] += text;
    });
  }
  const [code, signal] = await once(child, 'close');
  if (code !== 0) throw new CommandError(program, code ?? signal, output.stderr || output.stdout);
  return output.stdout;
}
