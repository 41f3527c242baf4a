import { expect, test } from 'vitest';
import { MessageBody, readBotMessage, readMessage } from './message-content.ts';

const read = (body) => readMessage(MessageBody.parse(body));
const text = (words, style) => ({ type: 'text', text: words, style });
const section = (...elements) => ({ type: 'rich_text_section', elements });
const richText = (...elements) => ({ type: 'rich_text', elements });

test('rich text is not read twice', () => {
  expect(read({ text: 'a *b*', blocks: [richText(section(text('a '), text('b', { bold: true })))] }).text).toBe(
    'a *b*',
  );
});

test('a forward is quoted as Markdown, with its lists, code and mentions', () => {
  const blocks = [
    richText(
      section(text('Ask '), { type: 'user', user_id: 'U1' }, text(' now \n', { bold: true })),
      {
        type: 'rich_text_list',
        style: 'ordered',
        elements: [section(text('one')), section({ type: 'link', url: 'https://example.com', text: 'two' })],
      },
      { type: 'rich_text_preformatted', elements: [text('a < b')] },
      section({ type: 'yet_to_be_invented', text: 'new' }, { type: 'emoji', name: 'tada' }),
    ),
  ];
  expect(
    read({
      attachments: [{ is_share: true, author_name: 'Bob', text: 'x', message_blocks: [{ message: { blocks } }] }],
    }),
  ).toEqual({
    text: 'Forwarded from Bob:\n> Ask @U1 **now** \n> 1. one\n> 2. [two](https://example.com)\n> ```\n> a < b\n> ```\n> new:tada:',
    references: ['@U1'],
  });
});

test('a pasted table keeps its shape, whatever its cells hold', () => {
  const rows = [
    [{ type: 'raw_text', text: 'a|b' }, richText(section(text('c\nd')))],
    [{ type: 'raw_number', value: 0 }, null],
  ];
  expect(read({ text: 'See', attachments: [{ blocks: [{ type: 'table', rows }] }] }).text).toBe(
    'See\n\n| a\\|b | c d |\n| --- | --- |\n| 0 |  |',
  );
});

test("an app's blocks are read once, without its buttons, and a link's preview is left out", () => {
  const blocks = [
    { type: 'header', text: { type: 'plain_text', text: 'Down' } },
    { type: 'section', fields: [{ type: 'mrkdwn', text: 'p99 &gt; 2 s' }] },
    { type: 'actions', elements: [{ type: 'button', text: { type: 'plain_text', text: 'Ack' } }] },
  ];
  expect(read({ text: 'Down', blocks, attachments: [{ from_url: 'https://example.com', text: 'Advert' }] }).text).toBe(
    'Down\np99 > 2 s',
  );
  expect(readBotMessage(MessageBody.parse({ blocks: [richText(section(text('Only rich')))] })).text).toBe('Only rich');
});

test('an odd file or attachment costs neither the message nor the other files', () => {
  const files = [{ mode: 'tombstone' }, { id: 'F1', name: null }];
  expect(read({ text: 'Hi', files, attachments: [7], blocks: 'no' })).toEqual({
    text: 'Hi',
    files: [{ id: 'F1', name: 'F1', mediaType: 'application/octet-stream' }],
  });
});

test('a list whose indent and offset are no numbers is read all the same', () => {
  const list = { type: 'rich_text_list', style: 'ordered', elements: [text('one')] };
  expect(read({ blocks: [{ ...list, indent: { toString: 1, valueOf: 1 }, offset: -7 }] }).text).toBe('1. one');
});

test('files past the limit are left out, and the text says so', () => {
  const said = read({ files: Array.from({ length: 21 }, (_, index) => ({ id: `F${index}` })) });
  expect([said.files.length, said.text]).toEqual([20, '(Only the first 20 of 21 files were read.)']);
});
