import { randomBytes, randomInt } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { hasCode } from './server-error.ts';

// Below the ports that systems give to outgoing connections, one of which could take ours during a restart.
const FIRST_PORT = 15_000;
const PORT_LIMIT = 32_000;

export function randomPort(): number {
  return randomInt(FIRST_PORT, PORT_LIMIT);
}

export function randomPassword(): string {
  return randomBytes(24).toString('hex');
}

/** The file's text, which is empty if it was never written. */
export async function recall(file: string): Promise<string> {
  try {
    return (await readFile(file, 'utf8')).trim();
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return '';
    throw error;
  }
}

export async function recallPort(file: string): Promise<number | undefined> {
  const port = Number(await recall(file));
  return Number.isInteger(port) && port > 1023 && port < 65_536 ? port : undefined;
}

export function remember(file: string, text: string): Promise<void> {
  return writeFile(file, `${text}\n`, { mode: 0o600 });
}
