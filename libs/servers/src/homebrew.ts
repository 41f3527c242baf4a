import { join } from 'node:path';
import { run } from './command.ts';
import type { Say } from './supervisor.ts';

/** Installs a formula and returns the folder of its programs, which need not be on PATH. */
export async function brewInstall(formula: string, say: Say): Promise<string> {
  say(`Installing ${formula} with Homebrew.`);
  await run('brew', ['install', formula]);
  return join((await run('brew', ['--prefix', formula])).trim(), 'bin');
}
