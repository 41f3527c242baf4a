import { open, readFile, stat, truncate, writeFile } from 'node:fs/promises';

export const MAX_LOG_BYTES = 2 * 1024 * 1024;
const QUOTED_LINES = 12;

export function lastLines(text: string): string {
  return text
    .trimEnd()
    .split('\n')
    .slice(-QUOTED_LINES)
    .join('\n')
    .replace(/^(?=.)/gm, '  ');
}

export async function readLogFrom(file: string, offsetBytes: number): Promise<string> {
  return (await readFile(file)).subarray(offsetBytes).toString();
}

/** Moves the end of an overlong log to `FILE.1`. Servers append, so they carry on in the emptied file. */
export async function trimLog(file: string): Promise<void> {
  const { size } = await stat(file);
  if (size <= MAX_LOG_BYTES) return;
  const log = await open(file);
  await writeFile(`${file}.1`, log.createReadStream({ start: size - MAX_LOG_BYTES }), { mode: 0o600 });
  await truncate(file);
}
