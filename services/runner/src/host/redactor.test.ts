import { fuzzing } from '@onedoor/testing/fuzzing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from './redactor.ts';

test('however text is cut into pieces, no more of a credential shows than when it is whole', () => {
  const credentials = ['sk-12345678', 'sk-12345678-and-more', 'overlaps-sk'];
  const redactor = new Redactor();
  for (const credential of credentials) redactor.add(credential);
  const words = fc.array(fc.constantFrom(...credentials, ' ', 'sk-12', 's', '-12345678'));
  fc.assert(
    fc.property(words, fc.integer({ min: 1, max: 9 }), (chosen, size) => {
      const text = `${chosen.join('')}.`;
      let [shown, rest] = ['', ''];
      for (let start = 0; start < text.length; start += size) {
        const { clean, withheld } = redactor.cleanUnfinished(rest + text.slice(start, start + size));
        [shown, rest] = [shown + clean, withheld];
      }
      expect(shown).toBe(redactor.clean(text));
    }),
    fuzzing(100),
  );
});
