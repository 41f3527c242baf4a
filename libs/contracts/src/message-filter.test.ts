import { expect, test } from 'vitest';
import { applyFilter, patternFault } from './message-filter.ts';

const verdict = (filter, text, more = {}, identity = undefined) =>
  applyFilter(
    filter,
    {
      place: { platform: 'slack', room: 'C1' },
      sender: 'U1',
      direct: false,
      addressee: 'unstated',
      content: { text },
      ...more,
    },
    { rooms: ['C1'], identity },
  );

test('a pattern that would backtrack for ever on hostile text gives its answer', () => {
  expect(verdict({ pattern: '^(a+)+$' }, `${'a'.repeat(9000)}!`)).toBe('fails');
  expect(verdict({ pattern: '^(a+)+$' }, 'A'.repeat(9000))).toBe('passes');
});

test('a pattern that cannot be matched quickly is refused, with the fix', () => {
  expect(patternFault('(a)\\1')).toContain('back-references');
  expect(patternFault('(a|b){900}')).toContain('smaller');
  // Were it compiled, the fault would be its bracket.
  expect(patternFault(`${'a{999}'.repeat(100_000)}(`)).toContain('smaller');
});

test('a keyword is literal, and begins a word in scripts that have spaces', () => {
  const passing = (keyword, ...texts) => texts.filter((text) => verdict({ keywords: [keyword] }, text) === 'passes');
  expect(passing('art', 'Arts', 'start', '(art)')).toEqual(['Arts', '(art)']);
  expect(passing('c++', 'in C++', 'ccc')).toEqual(['in C++']);
  expect(passing('退款', '我要退款了')).toHaveLength(1);
});

test('the platform is asked who wrote only when nothing else rules the message out', () => {
  const filter = { keywords: ['go'], senders: ['Ann@example.com'] };
  expect([verdict(filter, 'no'), verdict(filter, 'go')]).toEqual(['fails', 'needs-identity']);
  expect([{}, { email: 'ann@example.com' }].map((identity) => verdict(filter, 'go', {}, identity))).toEqual([
    'fails',
    'passes',
  ]);
  expect(verdict(filter, 'go', { bot: { names: ['ann@example.com'] } })).toBe('fails');
});
