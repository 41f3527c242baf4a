const MAX_WITHHELD_LENGTH = 300;
const OPEN_TOKEN_OR_HALF_CHARACTER = /(?:<(?![ \t])[^<>\n]*|[@&\\][^\s\p{Lo}]*|[\ud800-\udbff])$/u;

/** Leaves off an end that more text could turn into a mention or a link, so that what is shown need only grow. */
export function withoutUnfinishedEnd(text: string): string {
  const open = OPEN_TOKEN_OR_HALF_CHARACTER.exec(text.slice(-MAX_WITHHELD_LENGTH))?.[0] ?? '';
  return text.slice(0, text.length - open.length);
}
