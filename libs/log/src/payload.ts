import { digestOf } from '@onedoor/contracts';
import type { Files } from './files.ts';

/** NATS takes 1 MiB, headers included. */
const MAX_INLINE_BYTES = 1000 * 1024;
const POINTER_PREFIX = 'file:';

/** JSON as a NATS payload: itself, or a pointer to a file when it is too large. */
export async function pack(files: Files, json: string): Promise<Uint8Array> {
  const bytes = Buffer.from(json);
  return bytes.length <= MAX_INLINE_BYTES ? bytes : Buffer.from(POINTER_PREFIX + (await files.put(bytes, 'message')));
}

/** The file that `pack` keeps this in, if it is too large. */
export function spilledTo(json: string): string | undefined {
  return Buffer.byteLength(json) > MAX_INLINE_BYTES ? digestOf(json) : undefined;
}

export async function unpack(files: Files, payload: string): Promise<string> {
  if (!payload.startsWith(POINTER_PREFIX)) return payload;
  return (await files.get(payload.slice(POINTER_PREFIX.length))).toString();
}
