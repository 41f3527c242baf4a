import type { Span } from './span.ts';

interface BacktickRun extends Span {
  closer?: BacktickRun | undefined;
}

/** The inline code in one paragraph, backticks included. */
export function findCodeSpans(paragraph: string): Span[] {
  if (!paragraph.includes('`')) return [];
  const runs: BacktickRun[] = Array.from(paragraph.matchAll(/`+/g), (run) => ({
    start: run.index,
    end: run.index + run[0].length,
  }));

  // Pairing from the right spares each unclosed run a search to the end of the paragraph.
  const nextByLength = new Map<number, BacktickRun>();
  for (const run of runs.toReversed()) {
    const length = run.end - run.start;
    // A backslash takes the first backtick from an opening run. In code it is literal, so a closing run keeps it.
    if (isEscaped(paragraph, run.start)) run.start++;
    run.closer = nextByLength.get(run.end - run.start);
    nextByLength.set(length, run);
  }

  const spans: Span[] = [];
  for (const { start, end, closer } of runs) {
    if (closer && end > (spans.at(-1)?.end ?? 0)) spans.push({ start, end: closer.end });
  }
  return spans;
}

function isEscaped(text: string, offset: number): boolean {
  let backslashes = 0;
  while (text[offset - backslashes - 1] === '\\') backslashes++;
  return backslashes % 2 === 1;
}
