import { randomBytes } from 'node:crypto';
import { digestOf } from './digest.ts';

export function newApiKey(): string {
  return `odk_${randomBytes(32).toString('base64url')}`;
}

/** A key has 256 random bits, so a fast hash is as safe as a slow one. */
export function hashOfApiKey(key: string): string {
  return digestOf(key);
}

export function idOfApiKey(hash: string): string {
  return `key_${hash.slice(0, 16)}`;
}
