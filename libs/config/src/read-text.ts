import { readFileSync } from 'node:fs';
import { messageOf, OnedoorError } from '@onedoor/contracts';

export function readText(path: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new OnedoorError(
      'config.unreadable',
      `Cannot read ${path} (${messageOf(error)}). It must exist, and be saved as UTF-8.`,
    );
  }
}
