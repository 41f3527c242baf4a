import type { Measure } from '../bench.ts';
import type { Exchange } from '../slack/driver.ts';
import { tenfold } from '../tenfold.ts';

const PARAGRAPH_BYTES = 200;
const PARAGRAPH = `${'Orders **rose** in `north`, as [the report](https://example.com/report) shows.'.padEnd(PARAGRAPH_BYTES - 3, ' Sales held')}.\n\n`;
const WRITER = `export default async (turn) => ${JSON.stringify(PARAGRAPH)}.repeat(Number(turn.text)).trim();`;

function answerOf(bytes: number): Exchange {
  const paragraphs = bytes / PARAGRAPH_BYTES;
  return { text: String(paragraphs), answer: PARAGRAPH.repeat(paragraphs).trim() };
}

export const largeAnswer: Measure = (bench) =>
  tenfold(bench, {
    name: 'large-answer',
    agent: WRITER,
    exchangeOf: answerOf,
    bytes: 1_000_000,
    titles: { large: 'A 1 MB answer', small: '100 KB', slack: 'to Slack, in parts' },
  });
