import { chmod, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type CommandOptions, run } from './command.ts';
import { ServerError } from './server-error.ts';

export interface Account {
  uid: number;
  gid: number;
}

const NOBODY: Account = { uid: 65_534, gid: 65_534 };

/** Whom Postgres runs as, since it refuses root. Undefined for an ordinary user, who runs it directly. */
export async function postgresAccount(): Promise<Account | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  if (process.platform !== 'linux') {
    throw new ServerError('Postgres does not run as root. Run Onedoor as an ordinary user, or set DATABASE_URL.');
  }
  const entry = /^postgres:[^:]*:(\d+):(\d+):/m.exec(await readFile('/etc/passwd', 'utf8'));
  return entry ? { uid: Number(entry[1]), gid: Number(entry[2]) } : NOBODY;
}

/** Gives a cluster's folder the owner and mode that Postgres insists on, which a copy or a restore loses. */
export async function handOver(folder: string, account: Account | undefined): Promise<void> {
  const data = join(folder, 'data');
  const { uid, mode } = await stat(data);
  if (mode & 0o077) await chmod(data, 0o700);
  if (account && uid !== account.uid) await run('chown', ['-hR', `${account.uid}:${account.gid}`, folder]);
}

/**
 * How Postgres reaches its folder. Another account cannot walk through the closed data folder or those above it,
 * so it inherits the folder already open, and no permission has to be loosened.
 */
export function accessTo(
  folder: string,
  descriptor: number,
  account: Account | undefined,
): { path: string; options: CommandOptions } {
  if (!account) return { path: folder, options: { cwd: '/' } };
  return { path: '/proc/self/fd/3', options: { cwd: '/', descriptor, ...account } };
}
