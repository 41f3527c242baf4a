import { type Fence, scanBlocks } from './blocks.ts';
import { findCodeSpans } from './code-spans.ts';
import type { Span } from './span.ts';

/** What a splitter must know about each offset of a text. An offset names the gap before that character. */
export interface Layout {
  text: string;
  /** 1 where a cut would break something that fits in a part. */
  unbreakable: Uint8Array;
  /** 1 where a block begins. */
  blockStarts: Uint8Array;
  /** The fence that must be closed and reopened around a cut here. */
  fenceAt(offset: number): Fence | undefined;
}

// One level of nested brackets covers badges and URLs with parentheses, and keeps the search linear.
const LABEL_CHARACTER = String.raw`(?:\\.|[^\\[\]])`;
const BRACKETED = String.raw`\[(?:${LABEL_CHARACTER}|\[${LABEL_CHARACTER}*\])*\]`;
const PARENTHESISED = String.raw`\((?:[^()]|\([^()]*\))*\)`;
const ESCAPE_LINK_OR_ENTITY = new RegExp(
  String.raw`\\[!-~]|!?${BRACKETED}(?:${PARENTHESISED}|\[[^[\]]*\])|<[^\s<>][^<>\n]*>|https?://[!-;=?-Z^-~]+|&#?\w+;`,
  'g',
);
const WIDEST_CHARACTER = '\u{10000}';
// Repeating a fence that nearly fills a part would multiply the output, so such a block is cut like plain text.
const MAX_FENCE_SHARE = 0.75;

export function layOut(text: string, limit: number, measure: (text: string) => number): Layout {
  const unbreakable = new Uint8Array(text.length + 1);
  const blockStarts = new Uint8Array(text.length + 1);
  const fenceNumbers = new Uint32Array(text.length + 1);
  const fences: Fence[] = [];
  const keepWhole = (start: number, end: number): boolean => {
    const fits = measure(text.slice(start, end)) <= limit;
    if (fits) unbreakable.fill(1, start + 1, end);
    return fits;
  };

  let previousEnd = 0;
  for (const block of scanBlocks(text)) {
    // List items and table rows follow each other without a blank line, and rank as lines.
    if (block.kind === 'fence' || /\n[^\n]*\n/.test(text.slice(previousEnd, block.start))) blockStarts[block.start] = 1;
    previousEnd = block.end;
    if (block.kind === 'prose') {
      for (const { start, end } of inlineSpans(text.slice(block.start, block.end))) {
        keepWhole(block.start + start, block.start + end);
      }
    } else if (block.kind === 'fence' && !keepWhole(block.start, block.end)) {
      const frame = `${openingOf(block)}${block.prefix}\n${closingOf(block)}`;
      if (measure(frame) > limit * MAX_FENCE_SHARE || measure(frame + WIDEST_CHARACTER) > limit) continue;
      fenceNumbers.fill(fences.push(block), block.body.start, Math.min(block.body.end + 1, block.end));
      // A cut next to either fence line would leave an empty code block.
      keepWhole(block.start, block.body.start + 1);
      keepWhole(block.body.end - 2, block.end);
    }
  }
  return { text, unbreakable, blockStarts, fenceAt: (offset) => fences[(fenceNumbers[offset] ?? 0) - 1] };
}

export function openingOf(fence: Fence): string {
  return `${fence.prefix}${fence.marker}${fence.info}\n`;
}

export function closingOf(fence: Fence): string {
  return fence.prefix + fence.marker;
}

function* inlineSpans(paragraph: string): Generator<Span> {
  yield* findCodeSpans(paragraph);
  for (const match of paragraph.matchAll(ESCAPE_LINK_OR_ENTITY)) {
    yield { start: match.index, end: match.index + match[0].length };
  }
}
