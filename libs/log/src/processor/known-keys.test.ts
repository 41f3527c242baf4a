import { expect, test } from 'vitest';
import { KnownKeys, MAX_KNOWN_KEYS } from './known-keys.ts';

const table = { name: 'lanes' };
const many = (length) => Array.from({ length }, (_, index) => `key${index}`);

test('a key is absent only while it has no row', () => {
  const keys = new KnownKeys();
  expect(keys.isAbsent(table, 'new')).toBe(false);
  keys.learn(table, ['old']);
  expect([keys.isAbsent(table, 'old'), keys.isAbsent(table, 'new')]).toEqual([false, true]);
  keys.follow({ table, key: 'new', row: {} });
  keys.follow({ table, key: 'old', row: null });
  expect([keys.isAbsent(table, 'old'), keys.isAbsent(table, 'new')]).toEqual([true, false]);
});

test('nothing is known of a table that is past the bound, or grows past it', () => {
  const [large, growing] = [new KnownKeys(), new KnownKeys()];
  large.learn(table, many(MAX_KNOWN_KEYS + 1));
  growing.learn(table, many(MAX_KNOWN_KEYS));
  expect([large.isAbsent(table, 'other'), growing.isAbsent(table, 'other')]).toEqual([false, true]);
  growing.follow({ table, key: 'one more', row: {} });
  expect(growing.isAbsent(table, 'other')).toBe(false);
});
