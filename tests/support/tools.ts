import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** Where .ci/tools puts what it fetches. */
const FETCHED = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'onedoor-tools/bin');

/** Gives what a program prints, or throws with all that it printed. */
export async function output(program, args, options = {}) {
  const { stdout } = await promisify(execFile)(program, args, { cwd: ROOT, maxBuffer: 2 ** 26, ...options }).catch(
    (error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)),
  );
  return stdout;
}

/** The path of a checking tool. Without it the test is skipped. */
export function tool(name, { skip }) {
  const path = [...process.env.PATH.split(delimiter), FETCHED].map((dir) => join(dir, name)).find(existsSync);
  skip(!path, `${name} is not installed. ".ci/tools" fetches it where it can.`);
  return path;
}
