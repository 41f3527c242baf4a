import { expect, test } from 'vitest';
import { makeInert, repairLinks, splitInert } from './index.ts';

// Each of these stalls some Markdown parser. Quadratic work on a megabyte would outlast the test's timeout.
const units = [
  '[',
  '[a](',
  '[\\[',
  '[\\]',
  '![[]',
  '<',
  '<https://a|',
  '<!here|',
  '*',
  '`',
  '` ``',
  '\\',
  ' ',
  '> ',
  '- ',
];
const more = ['\n', '```\n', '~', '&#0', '@', 'a@a', '\u0301', ' \u0301', '🇳🇿', '**<https://a**> '];

test.each([...units, ...more])('a megabyte of %j is prepared and split', (unit) => {
  const text = `<https://a|b> [${unit.repeat(1_000_000 / unit.length)}end`;
  const parts = splitInert(makeInert(repairLinks(text)), 12_000, Buffer.byteLength);
  expect(parts.every((part) => Buffer.byteLength(part) <= 12_000)).toBe(true);
  expect(parts.join('').endsWith('end')).toBe(true);
});

test('a fence too long to repeat does not multiply the output', () => {
  const text = `\`\`\`${'i'.repeat(11_980)}\n${'code\n'.repeat(100_000)}\`\`\``;
  expect(splitInert(text, 12_000).join('')).toBe(text);
});
