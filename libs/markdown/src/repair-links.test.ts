import { fuzzing } from '@onedoor/testing/fuzzing';
import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { repairLinks } from './index.ts';

test.each([
  ['see <https://example.com/a|the doc>', 'see [the doc](https://example.com/a)'],
  ['**<https://example.com/pr/7**>', '**<https://example.com/pr/7>**'],
  ['* **see <https://example.com|it**> now', '* **see [it](https://example.com)** now'],
  ['**<https://example.com|**it**>**', '**[**it**](https://example.com)**'],
  ['<mailto:ana@example.com|Ana>', '[Ana](mailto:ana@example.com)'],
  ['<https://example.com/a)|[1] `b[0]`>', '[\\[1\\] `b[0]`](https://example.com/a%29)'],
  ['Done!<https://example.com|log>', 'Done\\![log](https://example.com)'],
  ['| <https://example.com\\|db> |', '| [db](https://example.com) |'],
  ['<https://example.com|>', '<https://example.com>'],
])('%s becomes a Markdown link', (text, expected) => {
  expect(repairLinks(text)).toBe(expected);
});

test.each([
  '這是**重要**的事',
  '| Item | Owner |\n|---|---|\n| [db](https://example.com/db) | |',
  '**<https://example.com>** and <https://example.com/*>',
  '[a](<https://example.com/a|b>) \\<https://example.com|b> <@U1|ana>',
  '`<https://example.com|a>` and ``b ` <https://example.com|a>``',
  '```\n<https://example.com|a>\n```',
  'code:\n\n    <https://example.com|a>',
])('%j goes out as written', (text) => {
  expect(repairLinks(text)).toBe(text);
});

test('a repaired link renders with its address, and without a stray asterisk', () => {
  const label = fc.array(fc.constantFrom('doc', ' a', '[', ']', '(', '字', '`x` '), { minLength: 1 });
  const emphasis = fc.constantFrom('', '*', '**', '***');
  fc.assert(
    fc.property(fc.option(label), emphasis, fc.boolean(), (pieces, stars, isMisplaced) => {
      const inside = `https://example.com/a${pieces ? `|${pieces.join('').trim()}` : ''}`;
      const repaired = repairLinks(`see ${stars}<${inside}${isMisplaced ? `${stars}>` : `>${stars}`} now`);
      expect(marked.parse(repaired)).toContain('<a href="https://example.com/a">');
      expect(marked.parse(repaired)).not.toContain('*');
      expect(repairLinks(repaired)).toBe(repaired);
    }),
    fuzzing(500),
  );
});
