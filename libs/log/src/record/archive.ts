import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { messageOf, OnedoorError } from '@onedoor/contracts';
import { refuseNewerFormat } from '../commit.ts';

/** One line of an archive. Bytes are in base64. */
export type Entry =
  | { kind: 'onedoor-archive'; v: number; exportedAtMs: number }
  | { kind: 'commands' | 'commit'; sequence: number; subject: string; json: string }
  /** By subject, how far the commits had read the commands; and where that stream ended. */
  | { kind: 'positions'; read: Record<string, number>; lastSequence: number }
  | { kind: 'file'; bytes: string }
  | { kind: 'secret'; key: string; bytes: string };

/** The file appears whole or not at all, and for this user alone. */
export async function writeArchive(path: string, entries: AsyncIterable<Entry>): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    const hash = createHash('sha256');
    for await (const entry of entries) {
      // Some readers end a line at these two.
      const line = `${JSON.stringify(entry).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
      hash.update(line);
      yield line;
    }
    yield `${JSON.stringify({ kind: 'end', sha256: hash.digest('hex') })}\n`;
  }
  const partial = `${path}.${process.pid}.partial`;
  try {
    await pipeline(lines, createGzip(), createWriteStream(partial, { mode: 0o600, flush: true }));
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true });
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new OnedoorError('archive.unwritable', `Cannot write ${path} (${error.message}). Choose another place.`);
  }
}

/** Only a read that reaches the end has checked the checksum. */
export async function* readArchive(path: string): AsyncGenerator<Entry> {
  const [file, text, hash] = [createReadStream(path), createGunzip(), createHash('sha256')];
  file.on('error', (error) => text.destroy(error)).pipe(text);
  let state: 'new' | 'open' | 'checked' = 'new';
  try {
    for await (const line of createInterface({ input: text })) {
      const entry: Entry | { kind: 'end'; sha256: string } = JSON.parse(line);
      if (state === 'checked') throw new Error('it goes on after its end');
      if (entry.kind === 'onedoor-archive') refuseNewerFormat(entry.v, path);
      else if (state === 'new') throw new Error('it does not begin as an export does');
      if (entry.kind === 'end' && entry.sha256 !== hash.digest('hex')) throw new Error('its checksum is wrong');
      state = entry.kind === 'end' ? 'checked' : 'open';
      if (entry.kind === 'end') continue;
      hash.update(`${line}\n`);
      yield entry;
    }
    if (state !== 'checked') throw new Error('it is cut short');
  } catch (error) {
    if (error instanceof OnedoorError) throw error;
    if (error instanceof Error && 'syscall' in error)
      throw new OnedoorError('archive.unreadable', `Cannot read ${path} (${error.message}).`);
    const cause = error instanceof SyntaxError ? 'a line is not JSON' : messageOf(error);
    throw new OnedoorError('archive.damaged', `${path} is damaged, or is not an export: ${cause}. Use another copy.`);
  } finally {
    file.destroy();
  }
}
