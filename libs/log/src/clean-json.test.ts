import { fuzzing } from '@onedoor/testing/fuzzing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cleanJson } from './clean-json.ts';

test('NUL and lone surrogates are replaced, and nothing else is', () => {
  const piece = fc.constantFrom('\0', '\ud83d', '\ude00', '\\', 'u0000', 'ud83d', '"', 'a', '\u0001');
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join('');
      expect(JSON.parse(cleanJson(JSON.stringify(text)))).toBe(text.toWellFormed().replaceAll('\0', '\ufffd'));
    }),
    fuzzing(2000),
  );
});
