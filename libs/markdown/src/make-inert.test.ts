import { fuzzing } from '@onedoor/testing/fuzzing';
import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { makeInert } from './index.ts';

const shown = (text) => makeInert(text).replaceAll('\u2060', '·');

test.each([
  ['Done <!channel> <!here> <!everyone>', 'Done @·channel @·here @·everyone'],
  ['<!group> <!HERE|here> <users/all>', '@·group @·here @·all'],
  ['<!subteam^S1> <!subteam^S1|@oncall>', '@·subteam @·oncall'],
  ['@here/@Channel, _@everyone_', '@·here/@·Channel, _@·everyone_'],
  ['&lt;!channel&gt; \\<\\!here\\>', '&lt;·!channel&gt; \\<·\\!here\\>'],
  ['&#x3C;&excl;&#072;ere> &commat;here', '&#x3C;·&excl;&#072;ere> &commat;·here'],
  ['<!here|<!channel>>', '<·!here|@·channel>'],
  ['<!subteam^S1|a @he>re', '@·a @·here'],
  ['`<!here>` [a](https://example.com)@here', '`@·here` [a](https://example.com)@·here'],
])('%s cannot notify anyone, and stays readable', (text, expected) => {
  expect(shown(text)).toBe(expected);
});

test.each([
  '> noted',
  '<@U1> <#C1|general> <users/123> <!date^1^{date}|then> <!-- note -->',
  'ana@here.com @channels https://example.com/@channel',
  '這是**重要**的事',
  '| Item | Owner |\n|---|---|\n| [db](https://example.com/db) | |',
  '```md\n| k | v |\n|---|---|\n| **a** | 1 |\n# note\n```',
  '1. run:\n   ~~~\n   @here &lt;!channel&gt;\n   ~~~',
])('%j goes out as written', (text) => {
  expect(makeInert(text)).toBe(text);
});

test('in a code block only the token itself changes, and invisibly', () => {
  expect(shown('```\n@here <!here>\n```\n@here')).toBe('```\n@here <·!here>\n```\n@·here');
});

test.each(['> ```\n@here', '- ```\n@here', '    ```\n@here', '``` a ` b\n@here'])(
  'what only looks like a code block shelters nothing: %j',
  (text) => {
    expect(shown(text)).toContain('@·here');
  },
);

test('no mix of fragments renders as a broadcast, and a second pass changes nothing', () => {
  const fragments = '<,&lt;,\\<,&#60;,!,\\!,&#33;,here,&#104;ere,CHANNEL,users/all,>,|,@,&#64;, ,\n,`,```,<!here>';
  const texts = fc.array(fc.constantFrom(...fragments.split(',')), { maxLength: 30, size: 'max' });
  const decode = (html) => html.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)).replaceAll('&lt;', '<');
  fc.assert(
    fc.property(texts, (pieces) => {
      const inert = makeInert(pieces.join(''));
      expect(makeInert(inert)).toBe(inert);
      expect(inert).not.toMatch(/<(!here|!channel|users\/all)[>|]/i);
      const prose = decode(marked.parse(inert).replace(/<pre>.*?<\/pre>/gs, ''));
      expect(prose).not.toMatch(/(<!|@)(here|channel)\b|<users\/all\b/i);
    }),
    fuzzing(5000),
  );
});
