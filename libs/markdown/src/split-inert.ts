import { makeInert } from './make-inert.ts';
import { splitMarkdown } from './split-markdown.ts';

/** Splits text that is inert, and keeps it so. A cut can expose a broadcast: `ann@here.com` leaves `@here.com`. */
export function splitInert(text: string, limit: number, measure?: (text: string) => number): string[] {
  const parts = splitMarkdown(text, limit, measure);
  if (parts.length === 1 && parts[0] === text) return parts;
  return parts.flatMap((part) => {
    const inert = makeInert(part);
    return inert === part ? part : splitInert(inert, limit, measure);
  });
}
