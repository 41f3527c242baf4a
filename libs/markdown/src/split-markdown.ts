import { chooseCut } from './choose-cut.ts';
import { closingOf, type Layout, layOut, openingOf } from './layout.ts';

/**
 * Cuts Markdown into parts that each measure at most `limit` and render on their own. The parts join to the
 * original, but for the fences added around a cut in a code block, and whitespace that would be a part by itself.
 * `measure` must not shrink as text is added. Throws a RangeError if one character is over the limit.
 */
export function splitMarkdown(
  text: string,
  limit: number,
  measure: (text: string) => number = (part) => part.length,
): string[] {
  if (measure(text) <= limit) return isBlank(text) ? [] : [text];
  const layout = layOut(text, limit, measure);
  const parts: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = endOfPart(layout, start, (offset) => measure(renderPart(layout, start, offset)) <= limit);
    if (end === start) throw new RangeError(`A limit of ${limit} cannot hold the character at offset ${start}.`);
    const part = renderPart(layout, start, end);
    if (!isBlank(part)) parts.push(part);
    start = end;
  }
  return parts;
}

function isBlank(text: string): boolean {
  return !/\S/.test(text);
}

function endOfPart(layout: Layout, start: number, fits: (end: number) => boolean): number {
  let end = layout.text.length;
  // An earlier cut can make a longer part, by needing a closing fence.
  do {
    const furthest = furthestFit(layout.text, start, end, fits);
    if (furthest === start || furthest === layout.text.length) return furthest;
    end = chooseCut(layout, start, furthest);
  } while (!fits(end));
  return end;
}

/** Doubles, then bisects, so that the cost depends on the size of the part and not on the text that remains. */
function furthestFit(text: string, start: number, ceiling: number, fits: (end: number) => boolean): number {
  const wholeCharacter = (offset: number): number =>
    (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
  let fitting = start;
  let tooFar = start + 1;
  while (tooFar <= ceiling && fits(wholeCharacter(tooFar))) {
    fitting = tooFar;
    tooFar += tooFar - start;
  }
  tooFar = Math.min(tooFar, ceiling + 1);
  while (tooFar - fitting > 1) {
    const middle = (fitting + tooFar) >>> 1;
    if (fits(wholeCharacter(middle))) fitting = middle;
    else tooFar = middle;
  }
  return wholeCharacter(fitting);
}

function renderPart({ text, fenceAt }: Layout, start: number, end: number): string {
  const reopened = fenceAt(start);
  const closed = fenceAt(end);
  const opening = reopened ? openingOf(reopened) + (text[start - 1] === '\n' ? '' : reopened.prefix) : '';
  const closing = closed ? (text[end - 1] === '\n' ? '' : '\n') + closingOf(closed) : '';
  return opening + text.slice(start, end) + closing;
}
