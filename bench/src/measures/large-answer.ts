import type { Measure } from '../bench.ts';
import { type Row, ratioOf } from '../report.ts';
import { interleave } from '../rounds.ts';
import { type Exchange, timeToReply } from '../slack/driver.ts';

const PARAGRAPH_BYTES = 200;
const PARAGRAPH = `${'Orders **rose** in `north`, as [the report](https://example.com/report) shows.'.padEnd(PARAGRAPH_BYTES - 3, ' Sales held')}.\n\n`;
const WRITER = `export default async (turn) => ${JSON.stringify(PARAGRAPH)}.repeat(Number(turn.text)).trim();`;

function answerOf(bytes: number): Exchange {
  const paragraphs = bytes / PARAGRAPH_BYTES;
  return { text: String(paragraphs), answer: PARAGRAPH.repeat(paragraphs).trim() };
}

/** Ten times the text should take at most ten times as long. */
export const largeAnswer: Measure = async (bench) => {
  const onedoor = await bench.freshOnedoor('large-answer', WRITER);
  const sizes = [answerOf(100_000), answerOf(1_000_000)] as const;
  const routes = {
    'to Slack, in parts': (exchange: Exchange) => timeToReply(onedoor.slack.mention(exchange)),
    'through the API': await onedoor.api(),
  };

  const rows: Row[] = [];
  for (const [route, ask] of Object.entries(routes)) {
    await interleave(1, sizes, ask);
    const [small, samples] = await interleave(bench.rounds, sizes, ask);
    const ratio = ratioOf('to 100 KB', samples, small);
    rows.push({ what: `A 1 MB answer ${route}`, samples, unit: 'ms', ratio, target: { atMost: 10 } });
  }
  await onedoor.stop();
  return rows;
};
