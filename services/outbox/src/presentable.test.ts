import { fuzzing } from '@onedoor/testing/fuzzing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pacer } from './pacer.ts';
import { presentable } from './presentable.ts';

const shown = (text) => presentable({ text, tools: [] }, { platform: 'chat', room: 'R' }, { limits: {} }).text;

test('wherever an answer is cut, what is shown only grows, and cannot ping a room', () => {
  const pieces = [
    'Done',
    '<!channel>',
    '<!subteam^S1|the team>',
    '<users/all>',
    '@here',
    '@heretic',
    'a < b',
    '😀',
    '重要',
  ];
  const words = fc.array(fc.constantFrom(...pieces, '<https://example.com/a|the doc>', '\n', 'NO', 'NO_REPLY'));
  fc.assert(
    fc.property(words, (chosen) => {
      const answer = chosen.join(' ');
      for (let cut = 1; cut <= answer.length; cut++) {
        const text = shown(answer.slice(0, cut));
        expect(text).not.toMatch(/<!|<users|@(channel|here|all)\b|^\s*NO_REPLY$/);
        expect([text.isWellFormed(), text.startsWith(shown(answer.slice(0, cut - 1)))]).toEqual([true, true]);
      }
    }),
    fuzzing(50),
  );
});

test('only so many previews open in a minute, and none while answers are being turned away', () => {
  const pacer = new Pacer();
  expect([pacer.admit(0), pacer.admit(2), pacer.admit(2), pacer.admit(2)]).toEqual([false, true, true, false]);
  pacer.giveWay(60_000);
  expect(pacer.admit(100)).toBe(false);
});
