import { bodyOf, GCHAT_POST_LIMITS } from '@onedoor/gchat';
import { Draft, decideBatch } from '@onedoor/log';
import { outboxRules } from '@onedoor/outbox';
import { SLACK_POST_LIMITS } from '@onedoor/slack';
import { fuzzing } from '@onedoor/testing/fuzzing';
import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';

const LIMITS = { slack: SLACK_POST_LIMITS, gchat: GCHAT_POST_LIMITS };
const rules = outboxRules({ maxAgeMs: () => 1000, limits: LIMITS });
const AUTHOR = { name: '*'.repeat(200) };
const ADDRESSES = { url: 'https://onedoor.example.com', clicks: 'https://onedoor.example.com/gchat/events' };

/** What the outbox posts for an answer, when the platform meets the first tries with these refusals. */
function postsOf(platform, text, refusals = []) {
  const draft = new Draft(() => null);
  const take = (input) => {
    const { failure } = decideBatch(rules, [{ input }], { id: 'c', nowMs: 0 }, draft);
    if (failure) throw failure.error;
  };
  const sending = () => [...draft.changes].find(({ row }) => row?.status === 'sending')?.row;
  const request = { deliveryId: 'D', to: { platform, room: 'R' }, author: AUTHOR, content: { text }, atMs: 0 };
  take({ kind: 'event', event: { type: 'delivery.requested', ...request } });

  const [posts, left] = [[], [...refusals]];
  for (let part = sending(); part; part = sending()) {
    const refusal = left.shift();
    // A short part in plain text that is refused is a dead letter, which is not tested here.
    const kind =
      refusal && (part.format === 'markdown' || (refusal === 'too-long' && part.text.length > 500)) ? refusal : 'sent';
    if (kind === 'sent') posts.push(part);
    const outcome = { kind, messageId: 'M', cause: 'It was refused.' };
    take({ kind: 'result', result: { partId: part.partId, tries: part.tries, outcome } });
  }
  return posts;
}

/** What would notify people, once the platform has read the Markdown. */
function liveMentionsIn(platform, post) {
  const text = platform === 'gchat' ? bodyOf(post, ADDRESSES).text : post.text;
  const tokens = platform === 'gchat' ? /<(users\/|chat-user)/gi : /<!(here|channel|subteam)[>|^]/gi;
  const words = [];
  // Plain text is sent escaped. The lexer is slow on long runs of markup, so it gets only what may hold a word.
  if (platform === 'slack' && post.format === 'markdown' && /@(here|channel)\b/i.test(text)) {
    const prose = marked.lexer(text).filter(({ type }) => type === 'paragraph');
    for (const word of prose.flatMap(({ raw }) => raw.split(/\s/)))
      if (/@(here|channel)\b/i.test(word) && !/https:\/\/|[a-z0-9]@here\.[a-z]{2}/i.test(word))
        words.push(word.slice(-40));
  }
  return [...(text.match(tokens) ?? []), ...words];
}

/** A fence ends its line, since that line is repeated where a code block is cut. */
const FRAGMENTS = [
  ...[
    'word',
    ' ',
    '\n',
    '\n\n',
    '\r\n',
    '> ',
    '- ',
    'a`',
    '\n```\n',
    '\n~~~js\n',
    '**',
    '\\',
    '"',
    '\u0001',
    '😀',
    'é',
  ],
  ...['<', '>', '&', '|', '@', '[a](https://example.com)', '<https://example.com|', 'https://example.com/'],
  ...['<!here>', '<!channel|', '<!subteam^S1|', '@here', '@channel', '@channels', 'ann@here.com', '&lt;!here'],
  ...['<users/all>', '<users/1>', '<chat-user data-email="a@example.com">'],
];
const NUMBERED = /[\u4e00-\u9fff]/g;
const stretch = fc.tuple(
  fc.array(fc.constantFrom(...FRAGMENTS), { minLength: 1, maxLength: 4 }),
  fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 1500 })),
  fc.boolean(),
);
/** Stretches of repeated fragments, among characters that differ from each other, and so show any loss or reordering. */
const answers = fc.array(stretch, { minLength: 1, maxLength: 8 }).map((stretches) => {
  let count = 0;
  const numbered = () => String.fromCharCode(0x4e00 + (count++ % 0x5000));
  const write = ([fragments, times, dense]) =>
    Array.from({ length: times }, () => fragments.join('') + (dense ? numbered() : '')).join('') + numbered();
  return stretches.map(write).join('');
});

test.each(Object.keys(LIMITS))(
  'on %s any answer is posted whole, in order, within the limits, and inert',
  (platform) => {
    const refusals = fc.array(fc.constantFrom(undefined, 'too-long', 'too-long', 'bad-content'), { maxLength: 8 });
    fc.assert(
      fc.property(answers, refusals, (answer, refused) => {
        const posts = postsOf(platform, answer, refused);
        const texts = posts.map(({ text }) => text);
        expect(texts.join('').match(NUMBERED).join('')).toBe(answer.match(NUMBERED).join(''));
        for (const post of posts) {
          const { limit, measure = (text) => text.length } = LIMITS[platform][post.format];
          expect(measure(post.text)).toBeLessThanOrEqual(limit);
          if (platform === 'gchat')
            expect(Buffer.byteLength(JSON.stringify(bodyOf(post, ADDRESSES)))).toBeLessThan(27_000);
          expect([post.text.isWellFormed(), liveMentionsIn(platform, post)]).toEqual([true, []]);
        }
      }),
      fuzzing(40),
    );
  },
);

test.each([
  ['an address', `${'a'.repeat(11_000)}@here.com`],
  ['a longer word', `${'-'.repeat(10_992)}@channels`],
  ['a link', `https://example.com/${'a'.repeat(11_000)}/@channel`],
  ['a code block that cannot be reopened', `\`\`\`${'i'.repeat(10_990)}\ncode\ncode\n@here\n\`\`\``],
])('a cut through %s leaves no broadcast behind', (_name, answer) => {
  const posts = postsOf('slack', answer);
  expect(posts.flatMap((post) => liveMentionsIn('slack', post))).toEqual([]);
  expect(posts.map(({ text }) => text.replaceAll('\u2060', '')).join('')).toBe(answer);
});
