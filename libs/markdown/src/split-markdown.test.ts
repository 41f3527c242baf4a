import { fuzzing } from '@onedoor/testing/fuzzing';
import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { splitMarkdown } from './split-markdown.ts';

const bytes = (text) => Buffer.byteLength(text);
const length = (text) => text.length;
const withoutSpace = (text) => text.replace(/\s/g, '');
const tokensOf = (text, type) => {
  const found = [];
  marked.walkTokens(marked.lexer(text), (token) => void (token.type === type && found.push(token)));
  return found;
};

test('text that fits is one part, and blank text is none', () => {
  expect(splitMarkdown('hello\n', 6)).toEqual(['hello\n']);
  expect(splitMarkdown(' \n', 6)).toEqual([]);
});

test('blocks are preferred to lines, and lines to words', () => {
  expect(splitMarkdown('one two\n\nsix\nten and more', 18)).toEqual(['one two\n\n', 'six\nten and more']);
  expect(splitMarkdown('one two\nsix ten and more', 18)).toEqual(['one two\n', 'six ten and more']);
  expect(splitMarkdown('one two six eleven', 14)).toEqual(['one two six ', 'eleven']);
});

test('a heading is not sent alone ahead of a long paragraph', () => {
  expect(splitMarkdown(`# Hi\n\n${'word '.repeat(12)}`, 40)[0]).toContain('word');
});

test('a code block that straddles the limit moves whole to the next part', () => {
  const block = `\`\`\`ts\n${'let a = 1;\n'.repeat(363)}\`\`\``;
  const text = `${'word '.repeat(1800)}\n${block}\n${'more '.repeat(400)}`;
  const parts = splitMarkdown(text, 12_000);
  expect(parts).toHaveLength(2);
  expect(parts[1]).toContain(block);
  expect(parts.join('')).toBe(text);
});

test('a code block longer than a part is closed and reopened with its info string', () => {
  expect(splitMarkdown('````ts a=1\nfirst();\n```\nsecond();\nthird();\n````\nbye', 34)).toEqual([
    '````ts a=1\nfirst();\n```\n````',
    '````ts a=1\nsecond();\n````',
    '````ts a=1\nthird();\n````\nbye',
  ]);
});

test('a quoted code block stays quoted, even when one line of it is cut', () => {
  expect(splitMarkdown('> ```\n> aaaa bbbb cccc dddd\n> ```', 24)).toEqual([
    '> ```\n> aaaa bbbb \n> ```',
    '> ```\n> cccc dddd\n> ```',
  ]);
});

test('backticks in the middle of a line are not turned into a fence', () => {
  expect(splitMarkdown('start it with ``` and so on', 16)).toEqual(['start it ', 'with ``` and so ', 'on']);
});

test.each([
  '[the doc](https://example.com/a_(b) "a title")',
  '[![build status](https://example.com/b.svg)](https://example.com)',
  '``a ` b c``',
  'https://example.com/a/b',
  '👩‍👩‍👧‍👦',
  '🇳🇿',
])('%s is never cut', (atom) => {
  for (let lead = 0; lead <= atom.length; lead++) {
    const parts = splitMarkdown(`${'字'.repeat(lead)}${atom}字字`, atom.length);
    expect(parts).toContain(atom);
  }
});

test('a grapheme longer than a part is cut between code points', () => {
  expect(splitMarkdown('👩‍👩‍👧', 7, bytes)).toEqual(['👩‍', '👩‍', '👧']);
});

test('a limit that cannot hold a character is refused', () => {
  expect(() => splitMarkdown('a😀', 3, bytes)).toThrow('A limit of 3 cannot hold the character at offset 1');
});

const noise = fc
  .array(fc.constantFrom(...'a|word| |  |\n|\n\n|\r\n|\t|`|```|~~~|> |- |[|](|)|<|>|\\|😀|e\u0301|字'.split('|')), {
    maxLength: 120,
    size: 'max',
  })
  .map((pieces) => pieces.join(''));

test('any text gives well-formed, non-blank parts within the limit, with every character in order', () => {
  const withoutFences = (text) => text.replace(/[\s`~>]/g, '');
  fc.assert(
    fc.property(noise, fc.integer({ min: 4, max: 80 }), fc.constantFrom(length, bytes), (text, limit, measure) => {
      const parts = splitMarkdown(text, limit, measure);
      expect(parts.filter((part) => measure(part) > limit || !part.trim() || !part.isWellFormed())).toEqual([]);
      const joined = parts.join('');
      if (!/```|~~~/.test(text)) expect(withoutSpace(joined)).toBe(withoutSpace(text));
      let offset = 0;
      for (const character of withoutFences(text)) {
        offset = joined.indexOf(character, offset) + 1;
        expect(offset).toBeGreaterThan(0);
      }
    }),
    fuzzing(1500),
  );
});

test('a Markdown parser finds the same links, inline code and code in the parts as in the whole', () => {
  const words = fc.array(fc.constantFrom('word', '字😀', '[a b](https://e.com)', '`c d`'), { minLength: 1 });
  const lines = fc.array(fc.constantFrom('let a;', '', '# b', 'c ``` d', 'long '.repeat(20)), { minLength: 1 });
  const containers = fc.constantFrom(['', ''], ['> ', '> '], ['- ', '  '], ['1. ', '   ']);
  const block = fc.oneof(
    words.map((chosen) => chosen.join(' ')),
    fc.tuple(lines, containers).map(([body, [first, rest]]) => first + ['```js', ...body, '```'].join(`\n${rest}`)),
  );
  const summary = (parts) => ({
    inline: ['link', 'codespan'].map((type) => parts.flatMap((part) => tokensOf(part, type).map(({ raw }) => raw))),
    code: withoutSpace(parts.flatMap((part) => tokensOf(part, 'code').map(({ text }) => text)).join('')),
    languages: new Set(parts.flatMap((part) => tokensOf(part, 'code').map(({ lang }) => lang))),
  });
  fc.assert(
    fc.property(fc.array(block), fc.integer({ min: 40, max: 200 }), (blocks, limit) => {
      const text = blocks.join('\n\n');
      expect(summary(splitMarkdown(text, limit, bytes))).toEqual(summary([text]));
    }),
    fuzzing(400),
  );
});
