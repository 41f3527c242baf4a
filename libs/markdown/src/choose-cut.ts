import type { Layout } from './layout.ts';

// A better boundary is not worth a part that is mostly empty, such as a heading alone.
const MIN_FILL = 1 / 3;
const FENCE_LOOKAROUND = 16;
const EXTENDS_GRAPHEME = /^(?:\p{M}|\p{Grapheme_Extend}|\p{Emoji_Modifier}|\u200d|\u0e33|\u0eb3)/u;
const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

/** The best offset after `start`, and no later than `furthest`, at which to end a part. */
export function chooseCut(layout: Layout, start: number, furthest: number): number {
  const { text, blockStarts } = layout;
  const lastCut = (floor: number, isBoundary: (offset: number) => boolean): number | undefined => {
    for (let offset = furthest; offset > floor; offset--) {
      if (isBoundary(offset) && isHarmless(layout, offset)) return offset;
    }
    return undefined;
  };
  const wellFilled = start + (furthest - start) * MIN_FILL;
  return (
    lastCut(wellFilled, (offset) => blockStarts[offset] === 1) ??
    lastCut(wellFilled, (offset) => text[offset - 1] === '\n') ??
    lastCut(start, (offset) => isBetweenWords(text, offset)) ??
    cutWithinWord(layout, start, furthest)
  );
}

function isBetweenWords(text: string, offset: number): boolean {
  const before = text[offset - 1];
  if (before === ' ' || before === '\t') return !EXTENDS_GRAPHEME.test(text.slice(offset, offset + 2));
  return before === '\n' || (before !== '\r' && isLineEnd(text, offset));
}

function isLineEnd(text: string, offset: number): boolean {
  return text[offset] === '\n' || text[offset] === '\r';
}

function isHarmless({ text, unbreakable }: Layout, offset: number): boolean {
  if (unbreakable[offset]) return false;
  if (text[offset - 1] === '\n' || isLineEnd(text, offset)) return true;
  // Backticks in the middle of a line would become a fence if the cut left them at the edge of one.
  const before = text.slice(Math.max(0, offset - FENCE_LOOKAROUND), offset);
  const after = text.slice(offset, offset + FENCE_LOOKAROUND);
  return !/^[ \t>*+\-\d.)]*(?:```|~~~)/.test(after) && !/(?:^|\n)[ \t>]*(?:`{3,}|~{3,})[ \t]*$/.test(before);
}

function cutWithinWord(layout: Layout, start: number, furthest: number): number {
  // Whether a grapheme ends at `furthest` depends on the next character, which may be a surrogate pair.
  const segments = graphemes.segment(layout.text.slice(start, furthest + 2));
  const graphemeStart = (offset: number): number => start + (segments.containing(offset - start)?.index ?? 0);
  for (let offset = furthest; offset > start; offset--) {
    if (!isHarmless(layout, offset)) continue;
    offset = graphemeStart(offset);
    if (offset > start && isHarmless(layout, offset)) return offset;
  }
  const lastGrapheme = graphemeStart(furthest);
  return lastGrapheme > start ? lastGrapheme : furthest;
}
