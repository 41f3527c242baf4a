import { fuzzing } from '@onedoor/testing/fuzzing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { validRoomName } from './room-name.ts';

test('a name keeps its words', () => {
  expect(validRoomName('North Fork: Q&A Desk', 1)).toBe('north-fork-q-a-desk');
  expect(validRoomName('Café Zürich!', 2)).toBe('cafe-zurich-2');
});

test('any text gives a valid name, which keeps its suffix', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: 'binary', maxLength: 200, size: 'max' }),
      fc.string({ maxLength: 120, size: 'max' }),
      (odd, plain) => {
        expect(validRoomName(odd + plain, 1)).toMatch(/^[a-z0-9][a-z0-9_-]{0,79}$/);
        expect(validRoomName(plain.repeat(3), 12)).toMatch(/^[a-z0-9][a-z0-9_-]{0,76}-12$/);
      },
    ),
    fuzzing(100),
  );
});
