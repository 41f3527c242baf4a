/** A stretch of text in UTF-16 offsets. `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** Rewrites the given spans, which are in order and do not overlap, and keeps what lies between them. */
export function replaceSpans<Kind extends Span>(
  text: string,
  spans: Kind[],
  rewrite: (source: string, span: Kind) => string,
): string {
  let result = '';
  let copiedTo = 0;
  for (const span of spans) {
    result += text.slice(copiedTo, span.start) + rewrite(text.slice(span.start, span.end), span);
    copiedTo = span.end;
  }
  return result + text.slice(copiedTo);
}
